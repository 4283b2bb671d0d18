# find_package(ASC): makes ASC a language that project() and enable_language() know.
get_filename_component(JUMAR_TOOLKIT_HOME "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/language")
set(ASCEND_CANN_PACKAGE_PATH "${JUMAR_TOOLKIT_HOME}" CACHE PATH "The toolkit's folder")

# A project's plain C++ files use the host API too, and name the vendor's libraries without a path.
include_directories(SYSTEM "${JUMAR_TOOLKIT_HOME}/include")
link_directories("${JUMAR_TOOLKIT_HOME}/lib64")
get_filename_component(JUMAR_LIBRARY_FOLDER "${JUMAR_TOOLKIT_HOME}/.." ABSOLUTE)
list(APPEND CMAKE_BUILD_RPATH "${JUMAR_LIBRARY_FOLDER}")

include("${CMAKE_CURRENT_LIST_DIR}/OperatorPackage.cmake")

function(ascendc_compile_definitions target)
  list(REMOVE_ITEM ARGN PRIVATE)
  target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_include_directories target)
  list(REMOVE_ITEM ARGN PRIVATE)
  target_include_directories(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_compile_options target)
  list(REMOVE_ITEM ARGN PRIVATE)
  list(JOIN ARGN " " options)
  string(REGEX REPLACE "-forward-options-to-host-compiler(.*)" "-Xhost-start\\1 -Xhost-end" options "${options}")
  target_compile_options(${target} PRIVATE "SHELL:${options}")
  separate_arguments(options UNIX_COMMAND "${options}")
  set_property(TARGET ${target} APPEND PROPERTY JUMAR_KERNEL_OPTIONS ${options})
endfunction()
