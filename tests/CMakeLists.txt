# One executable for each folder that holds *_test.cpp files: tests/isa/vector gives isa_vector_test.
find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
find_package(hwy CONFIG REQUIRED)

file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM all_sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

add_custom_target(unit_tests)
foreach(folder IN LISTS folders)
  string(REPLACE "/" "_" name "${folder}_test")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${name} EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # After include/, so that it supplies only the forwarding headers.
  target_include_directories(${name} SYSTEM PRIVATE ${public_headers})
  # Tests are short to run and long to optimise.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE jumar GTest::gtest_main GTest::gmock ${RAPIDCHECK} hwy::hwy)
  # Components outside libjumar are static libraries named after their folder.
  string(REGEX REPLACE "/.*" "" component ${folder})
  if(TARGET jumar_${component}_static)
    target_link_libraries(${name} PRIVATE jumar_${component}_static)
  endif()
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
