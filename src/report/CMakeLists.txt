find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(LIBDW dw REQUIRED)

jumar_component(nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${LIBDW} ${CMAKE_DL_LIBS})
set_source_files_properties(json.cpp PROPERTIES COMPILE_DEFINITIONS JUMAR_VERSION="${PROJECT_VERSION}")
# These run once, and their libraries take long to optimise.
set_source_files_properties(config.cpp sarif.cpp PROPERTIES COMPILE_OPTIONS -O0)

jumar_embed(page.inc profile/page.html profile/page.css profile/page.js profile/timeline.js)
target_include_directories(jumar_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The report is written by an exit handler, which must not run when a script unloads its kernels.
target_link_options(jumar PRIVATE LINKER:-z,nodelete)
