find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(LIBDW dw REQUIRED)

jumar_component(CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${LIBDW} ${CMAKE_DL_LIBS})
set_source_files_properties(json.cpp PROPERTIES COMPILE_DEFINITIONS JUMAR_VERSION="${PROJECT_VERSION}")
# The report is written by an exit handler, which must not run when a script unloads its kernels.
target_link_options(jumar PRIVATE LINKER:-z,nodelete)
