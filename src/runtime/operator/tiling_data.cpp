#include "jumar/operator/tiling_data.h"

#include <fmt/format.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "isa/per_thread.h"
#include "jumar/operator/parameters.h"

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

// From each nested struct to itself, and from each copy of one to it.
struct Originals {
  std::mutex mutex;
  std::map<std::pair<const void*, const void*>, void*> of;
};

Originals& originals() {
  static auto& all = *new Originals;
  return all;
}

}  // namespace

void mark_nested(void* tiling, const void* type) {
  const std::scoped_lock lock(originals().mutex);
  originals().of[{tiling, type}] = tiling;
}

void mark_copy(void* copy, const void* source, const void* type) {
  auto& [mutex, of] = originals();
  const std::scoped_lock lock(mutex);
  if (const auto found = of.find({source, type}); found != of.end())
    of[{copy, type}] = found->second;
  else if (const auto own = of.find({copy, type}); own != of.end() && own->second != copy)
    of.erase(own);
}

void redirect(void* tiling, size_t bytes, const void* type, void* buffer) {
  auto& [mutex, of] = originals();
  const std::scoped_lock lock(mutex);
  of.try_emplace({tiling, type});
  for (auto& [one, original] : of)
    if (const uintptr_t offset = reinterpret_cast<uintptr_t>(one.first) - reinterpret_cast<uintptr_t>(tiling);
        offset < bytes)
      original = static_cast<char*>(buffer) + offset;
}

void unmark(void* tiling, const void* type) {
  auto& [mutex, of] = originals();
  const std::scoped_lock lock(mutex);
  if (of.erase({tiling, type}) != 0)
    std::erase_if(of, [&](const auto& one) { return one.second == tiling && one.first.second == type; });
}

void* original_of(const void* tiling, const void* type) {
  auto& [mutex, of] = originals();
  const std::scoped_lock lock(mutex);
  const auto found = of.find({tiling, type});
  return found == of.end() || found->second == tiling ? nullptr : found->second;
}

bool declare(const Field& field) {
  expect(field.is_listed, field.name, "an integer type or float, as it is a field of a tiling struct");
  fields().push_back(field);
  return true;
}

bool register_type(const char* operator_type, const char* tiling_type, size_t bytes) {
  static auto& sizes = *new std::map<std::string, size_t>;
  if (types().empty()) sizes.clear();  // a package has taken the earlier ones
  expect(sizes.try_emplace(tiling_type, bytes).first->second == bytes, tiling_type,
         "a name that no other tiling struct has");
  types()[operator_type] = tiling_type;
  return true;
}

std::vector<Field>& declared_fields() { return fields(); }
std::map<std::string, std::string>& registered_types() { return types(); }

void check_registered_types() {
  for (const auto& [name, type] : types()) {
    const size_t last = name.find_last_not_of("0123456789");
    if (last != std::string::npos && last + 1 < name.size() && name[last] == '_')
      expect(types().contains(name.substr(0, last)), name.c_str(),
             "a default tiling struct, registered under the operator's type alone");
  }
  std::set<std::string> unregistered;
  for (const Field& field : fields())
    if (!types().contains(field.owner + std::string("Op"))) unregistered.insert(field.owner);
  unregistered.erase("TCubeTiling");  // the vendor's header registers it
  for (const Field& field : fields())
    expect(unregistered.erase(field.type) == 0, field.type,
           "to be registered under its name and `Op`, since another tiling struct holds it");
}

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
