#include "arch/soc.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <deque>
#include <mutex>

#include "arch/chip_file.h"
#include "base/files.h"
#include "base/input_error.h"
#include "base/options.h"
#include "base/spelling.h"
#include "base/text.h"

namespace jumar::arch {
namespace {

struct Embedded {
  std::string_view name, text;

  // From a name such as dav-2201.toml.
  constexpr Arch id() const {
    unsigned number = 0;
    for (const char letter : name)
      if (letter >= '0' && letter <= '9') number = 10 * number + (letter - '0');
    return static_cast<Arch>(number);
  }
};

constexpr Embedded kBuiltIn[] = {
#include "base/options.h"
#include "base/text.h"
#include "chips.inc"
};

struct UserChip {
  std::string path;
  Architecture facts;
};

// Never destroyed: the report is written by an exit handler.
struct Registry {
  std::recursive_mutex mutex;  // a file may have another as its base
  std::array<std::atomic<const Architecture*>, std::size(kBuiltIn)> built_in{};
  std::deque<UserChip> of_users;
};

Registry& registry() {
  static auto& chips = *new Registry;
  return chips;
}

const Architecture& built_in(size_t index) {
  std::atomic<const Architecture*>& chip = registry().built_in[index];
  if (const Architecture* known = chip) return *known;
  const std::scoped_lock lock(registry().mutex);
  if (!chip) chip = new Architecture(read_chip(kBuiltIn[index].text, kBuiltIn[index].name, Author::Jumar));
  return *chip;
}

Arch add_chip_file(std::string_view given) {
  const std::string path = base::absolute_path(std::string(given));
  const std::scoped_lock lock(registry().mutex);
  std::deque<UserChip>& chips = registry().of_users;
  if (const auto known = std::ranges::find(chips, path, &UserChip::path); known != chips.end())
    return known->facts.id;
  return chips.emplace_back(path, read_chip(base::decoded(base::read_text(given)), given, Author::User))
      .facts.id;
}

std::string folded(std::string_view text) {
  std::string result(text);
  for (char& letter : result)
    letter = letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::optional<Arch> by_number(std::string_view text) {
  const std::string wanted = folded(text);
  for (const Arch arch : architectures())
    if (wanted == name_of(arch) || "dav-" + wanted == name_of(arch)) return arch;
  return std::nullopt;
}

}  // namespace

const Architecture& architecture(Arch arch) {
  for (size_t index = 0; index < std::size(kBuiltIn); ++index)
    if (kBuiltIn[index].id() == arch) return built_in(index);
  const std::scoped_lock lock(registry().mutex);
  for (const UserChip& chip : registry().of_users)
    if (chip.facts.id == arch) return chip.facts;
  throw base::InputError(fmt::format("{} is not one of Jumar's chips; give its chip file with --arch", arch));
}

const Soc& default_soc(Arch arch) { return architecture(arch).socs.front(); }

std::vector<Arch> architectures() {
  std::vector<Arch> all;
  for (const Embedded& file : kBuiltIn) all.push_back(file.id());
  const std::scoped_lock lock(registry().mutex);
  for (const UserChip& chip : registry().of_users) all.push_back(chip.facts.id);
  return all;
}

std::string file_of(Arch arch) {
  const std::scoped_lock lock(registry().mutex);
  for (const UserChip& chip : registry().of_users)
    if (chip.facts.id == arch) return chip.path;
  return {};
}

// A family's name, such as Ascend910B, stands for its first member.
const Soc* find_soc(std::string_view name) {
  // These need no file to be read.
  if (by_number(name) || base::names_chip_file(name)) return nullptr;
  const std::string wanted = folded(name);
  const auto matches = [&](std::string_view known) {
    return folded(known) == wanted || folded(known) == "ascend" + wanted;
  };
  for (const Arch arch : architectures())
    for (const Soc& soc : architecture(arch).socs)
      if (matches(soc.name) || matches(soc.family) || std::ranges::any_of(soc.aliases, matches)) return &soc;
  return nullptr;
}

std::optional<Arch> parse_arch(std::string_view text) {
  if (base::names_chip_file(text)) return add_chip_file(text);
  if (const Soc* soc = find_soc(text)) return soc->arch;
  return by_number(text);
}

std::vector<std::string> header_macros(const Architecture& chip) {
  std::vector<std::string> macros{fmt::format("JUMAR_ARCH={}", index_of(chip.id))};
  for (const auto& [name, present] : chip.features)
    if (present) macros.push_back(fmt::format("JUMAR_HAS_{}=1", name));
  for (const auto& [name, value] : chip.numbers)
    macros.push_back(fmt::format("JUMAR_CHIP_{}={}", name, value));
  for (const Space space : {Space::UB, Space::L1, Space::L0A, Space::L0B, Space::L0C})
    macros.push_back(fmt::format("JUMAR_CHIP_{}={}", space, chip.capacity(space)));
  return macros;
}

}  // namespace jumar::arch
