#include "jumar/operator/tiling_data.h"

#include <fmt/format.h>

#include <cstdlib>

#include "isa/per_thread.h"

namespace jumar::operators::tiling {
namespace {

// Users' static initialisers fill these.
std::vector<Field>& fields() {
  static auto& all = *new std::vector<Field>;
  return all;
}

std::map<std::string, std::string>& types() {
  static auto& all = *new std::map<std::string, std::string>;
  return all;
}

}  // namespace

bool declare(const Field& field) {
  fields().push_back(field);
  return true;
}

bool register_type(const char* operator_type, const char* tiling_type) {
  types()[operator_type] = tiling_type;
  return true;
}

const std::vector<Field>& declared_fields() { return fields(); }
const std::map<std::string, std::string>& registered_types() { return types(); }

void save(void* buffer, size_t capacity, const void* tiling, size_t bytes) {
  if (bytes > capacity) {
    fmt::print(stderr, "SaveToBuffer: the tiling takes {} bytes, but the buffer holds {}\n", bytes, capacity);
    std::exit(EXIT_FAILURE);
  }
  std::memcpy(buffer, tiling, bytes);
}

optiling::TilingDef& view_of(const void* tiling, size_t bytes) {
  static const isa::PerThread<std::map<std::pair<const void*, size_t>, optiling::TilingDef>> views;
  return views->try_emplace({tiling, bytes}, tiling, bytes).first->second;
}

}  // namespace jumar::operators::tiling
