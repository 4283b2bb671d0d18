find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(jumar_cli ${sources})
set_target_properties(jumar_cli PROPERTIES OUTPUT_NAME jumar)
target_link_libraries(jumar_cli PRIVATE jumar_driver_static jumar_compiler_static CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing here is worth the time that optimising CLI11 takes.
target_compile_options(jumar_cli PRIVATE -O0)
install(TARGETS jumar_cli RUNTIME DESTINATION bin)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/faults/*.asc)
jumar_embed(examples.inc ${examples})
target_include_directories(jumar_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
