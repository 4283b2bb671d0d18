find_package(tomlplusplus REQUIRED)

jumar_component(tomlplusplus::tomlplusplus)

file(GLOB chip_files CONFIGURE_DEPENDS chips/*.toml)
jumar_embed(chips.inc ${chip_files})
target_include_directories(jumar_arch PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
