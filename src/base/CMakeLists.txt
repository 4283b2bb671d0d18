find_package(CLI11 REQUIRED)

jumar_component(CLI11::CLI11)
# It runs once, and its library takes long to optimise.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
