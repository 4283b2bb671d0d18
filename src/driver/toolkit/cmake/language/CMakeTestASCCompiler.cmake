# CMake requires this file. The compiler ships with it, so there is nothing to test.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
