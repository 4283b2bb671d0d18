# lib/jumar: a folder laid out like the vendor's toolkit, which ASCEND_HOME_PATH points at. It refers to the
# rest of the installation by relative paths only.
set(home ${PROJECT_BINARY_DIR}/lib/jumar)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cmake/*)
foreach(module IN LISTS modules ITEMS set_env.sh vendor_names.txt)
  configure_file(${module} ${home}/${module} COPYONLY)
endforeach()

function(add_bisheng folder)
  file(RELATIVE_PATH to_prefix ${home}/${folder} ${PROJECT_BINARY_DIR})
  configure_file(bisheng.in ${home}/${folder}/bisheng @ONLY)
endfunction()
add_bisheng(bin)
add_bisheng(${CMAKE_SYSTEM_PROCESSOR}-linux/ccec_compiler/bin)

# Each of the vendor's libraries is a linker script that leads to libjumar.
foreach(name acl_rt ascend_dump ascend_hal ascendc_runtime ascendcl c_sec error_manager graph graph_base mmpa
             nnopbase platform profapi register runtime tiling_api unified_dlog)
  file(CONFIGURE OUTPUT ${home}/lib64/lib${name}.so CONTENT "INPUT(../../libjumar.so)\n")
endforeach()

# For programs that another compiler links, through LD_LIBRARY_PATH.
file(CREATE_LINK ../../libjumar.so ${home}/lib64/libjumar.so SYMBOLIC)
file(CREATE_LINK ../../../bin/jumar ${home}/bin/jumar SYMBOLIC)
file(CREATE_LINK ../../include ${home}/include SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${home}/python SYMBOLIC)
configure_file(set_env.sh ${PROJECT_BINARY_DIR}/set_env.sh COPYONLY)

install(DIRECTORY ${home} DESTINATION lib USE_SOURCE_PERMISSIONS PATTERN python EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python DESTINATION lib/jumar OPTIONAL PATTERN __pycache__ EXCLUDE)
install(FILES set_env.sh DESTINATION .)
