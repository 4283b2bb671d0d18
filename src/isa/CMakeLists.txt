find_package(hwy CONFIG REQUIRED)
jumar_component(hwy::hwy)
