cmake_minimum_required(VERSION 3.22)
project(Jumar VERSION 0.1.0 LANGUAGES CXX)

option(JUMAR_TESTS "Build the unit tests and benchmarks" ON)
option(JUMAR_FUZZERS "Build the libFuzzer targets" OFF)
set(JUMAR_SANITIZER "" CACHE STRING "asan (with UBSan) or tsan, to check Jumar's own code")
include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Components.cmake)

# Every folder of src/ describes itself; tools/check_layers.py holds their order.
file(GLOB components CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(component IN LISTS components)
  cmake_path(GET component PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

install(TARGETS jumar LIBRARY DESTINATION lib)
install_headers(include)
install(DIRECTORY examples DESTINATION share/jumar USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/jumar)

if(JUMAR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(JUMAR_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
