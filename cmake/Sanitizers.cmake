# Instruments Jumar's own code. Users' programs are built as ever: the driver renames the ThreadSanitizer
# calls in their device code to Jumar's hooks, so those never reach a sanitizer's runtime.
if(NOT JUMAR_SANITIZER)
  return()
elseif(JUMAR_SANITIZER STREQUAL "asan")
  # The library hands kernels pointers to its locals, which must therefore be on the core's real stack.
  set(flags -fsanitize=address,undefined -fno-sanitize=vptr,function -fsanitize-address-use-after-return=never)
  # ASan cannot see an index that is past its array or vector and still inside the allocation.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(JUMAR_SANITIZER STREQUAL "tsan")
  set(flags -fsanitize=thread)
else()
  message(FATAL_ERROR "JUMAR_SANITIZER must be asan or tsan, not ${JUMAR_SANITIZER}")
endif()
# Instrumented code takes far longer to optimise than the tests take to run it.
set(CMAKE_CXX_FLAGS_RELEASE -O1)
add_compile_options(${flags} -gline-tables-only)

# Python and users' programs do not link the runtime, so tools/sanitized.sh preloads a shared one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${JUMAR_SANITIZER}-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${runtime})
  message(FATAL_ERROR "clang has no ${runtime}; install its runtime libraries")
endif()
file(CREATE_LINK ${runtime} ${PROJECT_BINARY_DIR}/sanitizer-runtime.so SYMBOLIC)
cmake_path(GET runtime PARENT_PATH folder)
add_link_options(${flags} -shared-libsan LINKER:-rpath,${folder})
