find_package(Boost REQUIRED COMPONENTS context)
jumar_component(Boost::context ${CMAKE_DL_LIBS})
# Every instruction passes through most of these files, so let the compiler inline across them.
set_target_properties(jumar_machine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# A sanitizer must be told of each switch of stacks, and must not trace the calls that never return from one.
if(JUMAR_SANITIZER)
  string(TOUPPER ${JUMAR_SANITIZER} sanitizer)
  target_compile_definitions(jumar_machine PRIVATE JUMAR_${sanitizer})
  set_source_files_properties(host/fiber.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=all)
endif()
