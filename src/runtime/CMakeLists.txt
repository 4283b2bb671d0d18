jumar_component()

# The loader chooses among this file's clones of a function before TSan's runtime can be called.
if(JUMAR_SANITIZER STREQUAL "tsan")
  set_source_files_properties(reference_product.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
