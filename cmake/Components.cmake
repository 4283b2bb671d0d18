add_library(jumar_common INTERFACE)
target_include_directories(jumar_common INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(jumar_common INTERFACE fmt::fmt Threads::Threads)

# libjumar.so: everything that a program built with Jumar needs at run time.
add_library(jumar SHARED)
target_link_libraries(jumar PUBLIC jumar_common)
target_link_options(jumar PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/local_symbols.map)

# Adds every source under the current folder to libjumar. Arguments name the libraries that they use.
function(jumar_component)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(jumar_${name} OBJECT ${sources})
  target_link_libraries(jumar_${name} PUBLIC jumar_common ${ARGN})
  target_link_libraries(jumar PRIVATE jumar_${name})
endfunction()

# Writes `output` in the current build folder: a {"name", "text"}, initialiser for each of the other files.
function(jumar_embed output)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${output}.new "${entries}")
  file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/${output}.new ${CMAKE_CURRENT_BINARY_DIR}/${output} ONLY_IF_DIFFERENT)
endfunction()
