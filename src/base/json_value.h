// The JSON library, for the files that write or read JSON.
#pragma once

#include <nlohmann/json.hpp>

namespace jumar::base {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

// The elements or members under `key`; none if it is missing.
inline const Json& children(const Json& object, const char* key) {
  static const Json* const none = new Json(Json::array());
  return object.contains(key) ? object[key] : *none;
}

}  // namespace jumar::base
