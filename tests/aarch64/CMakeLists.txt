# The tests of the SIMD kernels, with only the sources that they need. `make test-aarch64` cross-builds this.
cmake_minimum_required(VERSION 3.22)
project(JumarSimdTests LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
include(${root}/cmake/Compiler.cmake)

file(GLOB kernels CONFIGURE_DEPENDS ${root}/src/numeric/*.cpp ${root}/src/isa/region.cpp ${root}/src/isa/copy/movement.cpp
     ${root}/src/isa/read_ahead.cpp ${root}/src/isa/cube/*.cpp ${root}/src/isa/vector/arithmetic*.cpp ${root}/src/isa/vector/lanes.cpp)
set(tests numeric/convert_test.cpp isa/vector/arithmetic_test.cpp isa/cube/mmad_test.cpp)
list(TRANSFORM tests PREPEND ${root}/tests/)
set_source_files_properties(${tests} PROPERTIES COMPILE_OPTIONS -O0)

add_executable(simd_test ${kernels} ${tests})
target_include_directories(simd_test PRIVATE ${root}/src ${root}/include ${root}/tests)
foreach(name fmt hwy gtest_main gmock gtest rapidcheck)
  find_library(${name}_library ${name} PATH_SUFFIXES aarch64-linux-gnu REQUIRED)
  target_link_libraries(simd_test PRIVATE ${${name}_library})
endforeach()

enable_testing()
add_test(NAME simd_test COMMAND simd_test)
