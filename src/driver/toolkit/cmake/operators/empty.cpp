// CMake takes no library without a source.
