# The compiler is known, so nothing is probed and configuring takes no time.
get_filename_component(jumar_home "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(CMAKE_ASC_COMPILER "${jumar_home}/bin/bisheng" CACHE FILEPATH "The Ascend C compiler" FORCE)
mark_as_advanced(CMAKE_ASC_COMPILER)
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
               "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC_COMPILER)
