# The compiler, and the libraries that every component may use.
include(${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# The build tree has the shape of an installation, so the driver finds its files in one way.
include(${CMAKE_CURRENT_LIST_DIR}/Headers.cmake)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/jumar)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/jumar/examples SYMBOLIC)
