# The vendor's older CMake interface, which projects include as ascendc.cmake after project().
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)
include(GNUInstallDirs)

function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 given "STATIC;SHARED" "" "")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_launchers")
  set(sources "")
  foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
    get_filename_component(source "${source}" ABSOLUTE)
    execute_process(COMMAND "${CMAKE_ASC_COMPILER}" --write-launchers "${source}" "${folder}"
                    OUTPUT_VARIABLE wrapper COMMAND_ERROR_IS_FATAL ANY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    list(APPEND sources "${wrapper}")
  endforeach()

  if(given_SHARED)
    add_library(${target} SHARED ${sources})
  else()
    add_library(${target} STATIC ${sources})
  endif()
  # The vendor builds the kernels as a project apart, which the folder's add_compile_options do not reach.
  set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS "")
  target_compile_definitions(${target} PRIVATE JUMAR_UNTYPED_LAUNCH)
  if(SOC_VERSION)
    target_compile_options(${target} PRIVATE --npu-soc=${SOC_VERSION})
  endif()
  target_include_directories(${target} INTERFACE "${folder}/include")
  # A property, so that the project may still use either form of target_link_libraries().
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ascendcl)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(DIRECTORY "${folder}/include/" DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${target})
endfunction()

function(ascendc_fatbin_library target)
  message(FATAL_ERROR "ascendc_fatbin_library is not supported by Jumar, which makes no code for the chip")
endfunction()
