find_library(XXHASH xxhash REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(jumar_driver_static STATIC ${sources})
target_link_libraries(jumar_driver_static PUBLIC jumar PRIVATE ${XXHASH})
target_compile_definitions(jumar_driver_static PRIVATE JUMAR_DRIVER_VERSION="${PROJECT_VERSION}")
# The driver mostly waits for clang, so it is not worth optimising hard.
target_compile_options(jumar_driver_static PRIVATE -O1)

# Cached objects must not outlive a change to the code that instruments and merges them.
file(GLOB merger_sources ir/* object/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${merger_sources})
foreach(source IN LISTS merger_sources)
  file(MD5 ${source} hash)
  string(MD5 merger_hash "${merger_hash}${hash}")
endforeach()
set_source_files_properties(compile.cpp PROPERTIES COMPILE_DEFINITIONS JUMAR_MERGER_HASH="${merger_hash}")

add_subdirectory(toolkit)
