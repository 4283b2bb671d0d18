find_package(Boost REQUIRED COMPONENTS context)
jumar_component(Boost::context ${CMAKE_DL_LIBS})
