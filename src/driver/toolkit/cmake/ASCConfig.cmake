# find_package(ASC): makes ASC a language that project() and enable_language() know.
get_filename_component(JUMAR_TOOLKIT_HOME "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/language")
set(ASCEND_CANN_PACKAGE_PATH "${JUMAR_TOOLKIT_HOME}" CACHE PATH "The toolkit's folder")

# A project's plain C++ files use the host API too, and name the vendor's libraries without a path.
include_directories(SYSTEM "${JUMAR_TOOLKIT_HOME}/include")
link_directories("${JUMAR_TOOLKIT_HOME}/lib64")
get_filename_component(JUMAR_LIBRARY_FOLDER "${JUMAR_TOOLKIT_HOME}/.." ABSOLUTE)
list(APPEND CMAKE_BUILD_RPATH "${JUMAR_LIBRARY_FOLDER}")
