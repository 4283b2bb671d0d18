jumar_component()
