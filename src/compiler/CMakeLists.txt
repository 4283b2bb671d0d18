file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(jumar_compiler_static STATIC ${sources})
target_link_libraries(jumar_compiler_static PUBLIC jumar)
# Kernels are small, so optimising the compiler would cost more time than it saves.
target_compile_options(jumar_compiler_static PRIVATE -O0)

# The files of a folder instantiate the same templates, so each folder is compiled as one unit.
set_target_properties(jumar_compiler_static PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
