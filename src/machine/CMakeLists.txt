find_package(Boost REQUIRED COMPONENTS context)
jumar_component(Boost::context ${CMAKE_DL_LIBS})
# Every instruction passes through most of these files, so let the compiler inline across them.
set_target_properties(jumar_machine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
