#include "arch/chip_file.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "arch/speeds.h"
#include "arch/toml_values.h"
#include "base/input_error.h"

namespace jumar::arch {
namespace {

// What the machine has room for.
constexpr int64_t kMaxBufferKibibytes = 2048, kMaxCores = 128;

constexpr std::array<std::string_view, 12> kSections = {"number",   "base",    "socs",   "compiler",
                                                        "buffers",  "banks",   "paths",  "events",
                                                        "features", "numbers", "timing", "operations"};

Space space_named(const Entry& entry, std::string_view word) {
  return static_cast<Space>(entry.choice("buffer", word, kNamesOf<Space, kSpaceCount>));
}

Pipe pipe_named(const Entry& entry, std::string_view word) {
  return static_cast<Pipe>(entry.choice("pipe", word, kNamesOf<Pipe, kPipeCount>));
}

std::optional<Entry> find(const Entry& table, std::string_view key) {
  const toml::node* value = table.value.as_table()->get(key);
  return value ? std::optional(Entry{key, *value}) : std::nullopt;
}

Entry require(const Entry& table, std::string_view key) {
  const std::optional<Entry> entry = find(table, key);
  if (!entry) table.reject(fmt::format("{} lacks `{}`", table.key, key));
  return *entry;
}

void allow_keys(const Entry& table, std::initializer_list<std::string_view> keys) {
  for (const Entry& entry : table.table()) entry.choice("key", entry.key, keys);
}

Range range_of_number(std::string_view name) {
  if (name == "table_copy_unit") return {32, 64};
  if (name == "hf32_dropped_bits") return {1, 22};
  if (name == "vector_cores_per_cube") return {1, 8};
  if (name == "event_ids") return {4, kMaxEventIds};
  if (name == "reserved_event_ids") return {0, 4};
  return {0, INT32_MAX};
}

// Fills in an architecture from a file. With a base, the file has only what differs from that.
class Reader {
 public:
  Reader(const toml::table& file, Author author) : file_{"the file", file}, author_(author) {}

  Architecture read() && {
    for (const Entry& entry : file_.table()) entry.choice("key", entry.key, kSections);
    read_identity();
    read_socs(require(file_, "socs"));
    if (const auto section = this->section("compiler")) read_compiler(*section);
    if (const auto section = this->section("buffers")) read_buffers(*section);
    if (const auto section = this->section("banks")) read_banks(*section);
    if (const auto section = this->section("paths")) read_paths(*section);
    if (const auto section = this->section("events")) read_events(*section);
    if (const auto section = this->section("features")) read_features(*section);
    if (const auto section = this->section("numbers")) read_numbers(*section);
    if (const auto section = this->section("operations")) read_operations(*section);
    read_speeds();
    check_cores();
    check_paths();
    return std::move(chip_);
  }

 private:
  std::optional<Entry> section(std::string_view key) const {
    return has_base_ ? find(file_, key) : require(file_, key);
  }

  // `names_in` gives a chip's facts of one kind.
  void check_name(const Entry& entry, std::string_view what, std::string_view name, auto names_in) const {
    if (author_ == Author::Jumar) return;
    std::vector<std::string> known;
    for (const Arch arch : architectures())
      for (const auto& fact : names_in(architecture(arch))) known.push_back(fact.name);
    entry.choice(what, name, known);
  }

  void read_identity() {
    if (const std::optional<Entry> base = find(file_, "base")) {
      std::vector<std::string> names;
      for (const Arch arch : architectures()) names.push_back(name_of(arch));
      chip_ = architecture(architectures()[base->choice("base", base->text(), names)]);
      has_base_ = true;
      base_has_simt_ = chip_.has("simt");
    }
    const Entry number = require(file_, "number");
    chip_.id = static_cast<Arch>(number.integer(1, UINT16_MAX - 1));
    if (author_ == Author::User && std::ranges::count(architectures(), chip_.id) > 0)
      number.reject(fmt::format("there already is a {}; choose another number", chip_.id));
  }

  void read_socs(const Entry& list) {
    chip_.socs.clear();
    for (const Entry& item : list.array()) {
      const Entry soc{"this chip", item.value};
      allow_keys(item, {"name", "family", "aliases", "cube_cores", "vector_cores", "clock_mhz", "l2_mib"});
      const auto count = [&](std::string_view key, int64_t most) {
        return static_cast<uint32_t>(require(soc, key).integer(1, most));
      };
      const Entry name = require(soc, "name");
      if (author_ == Author::User && find_soc(name.text()))
        name.reject(fmt::format("there already is a chip named `{}`", name.text()));
      const std::optional<Entry> aliases = find(soc, "aliases");
      chip_.socs.push_back({name.text(), find(soc, "family").value_or(name).text(),
                            aliases ? aliases->texts() : std::vector<std::string>{}, chip_.id,
                            count("cube_cores", kMaxCores), count("vector_cores", kMaxCores),
                            count("clock_mhz", 100'000), count("l2_mib", 4096)});
    }
    if (chip_.socs.empty()) list.reject("`socs` needs at least one chip");
  }

  void check_cores() const {
    const std::vector<Entry> items = require(file_, "socs").array();
    for (size_t index = 0; index < items.size(); ++index) {
      const Soc& soc = chip_.socs[index];
      if (chip_.coupled && chip_.vector_cores_per_cube != 1)
        items[index].reject("with coupled cores, `vector_cores_per_cube` must be 1");
      if (soc.vector_cores != chip_.vector_cores_per_cube * soc.cube_cores)
        items[index].reject(
            fmt::format("`vector_cores` must be `cube_cores` times `vector_cores_per_cube`, which is {}",
                        chip_.vector_cores_per_cube));
      if (soc.cube_cores + soc.vector_cores > kMaxCores)
        items[index].reject(fmt::format("Jumar has room for {} cores in all", kMaxCores));
    }
  }

  // The machine skips work on a pipe that its core lacks, so such a copy would silently do nothing.
  void check_paths() const {
    const Entry where = find(file_, "paths").value_or(find(file_, "features").value_or(file_));
    for (size_t source = 0; source < kSpaceCount; ++source)
      for (size_t target = 0; target < kSpaceCount; ++target) {
        const auto from = static_cast<Space>(source), to = static_cast<Space>(target);
        const std::optional<Pipe> pipe = chip_.path(from, to);
        const bool on_vector_core = (from == Space::GM ? to : from) == Space::UB;
        const CoreKind core = chip_.coupled    ? CoreKind::Coupled
                              : on_vector_core ? CoreKind::Vector
                                               : CoreKind::Cube;
        if (pipe && (*pipe == Pipe::S || !has_pipe(core, *pipe)))
          where.reject(fmt::format("the core that copies from {} to {} cannot do so on {}", from, to, *pipe));
      }
  }

  void read_compiler(const Entry& section) {
    allow_keys(section, {"core", "macros", "cube_macros", "vector_macros", "source_folders"});
    for (const Entry& entry : section.table()) {
      if (entry.key == "core") chip_.core_name = entry.text();
      if (entry.key == "macros") chip_.device_macros = entry.texts();
      if (entry.key == "cube_macros") chip_.cube_macros = entry.texts();
      if (entry.key == "vector_macros") chip_.vector_macros = entry.texts();
      if (entry.key == "source_folders") chip_.source_folders = entry.texts();
    }
  }

  void read_buffers(const Entry& section) {
    constexpr int64_t kMaxReserved = 256, kLeast = 16;
    for (const Entry& entry : section.table()) {
      if (entry.key == "reserved_UB") {
        chip_.reserved_ub_bytes = entry.integer(0, kMaxReserved) << 10;
        continue;
      }
      const Space space = space_named(entry, entry.key);
      if (space == Space::GM) entry.reject("the size of GM cannot be set");
      chip_.capacities[index_of(space)] = entry.integer(space <= Space::L0C ? kLeast : 0, kMaxBufferKibibytes)
                                          << 10;
    }
    for (const Space space : {Space::UB, Space::L1, Space::L0A, Space::L0B, Space::L0C})
      if (chip_.capacity(space) == 0) section.reject(fmt::format("[buffers] lacks `{}`", space));
  }

  void read_banks(const Entry& section) {
    constexpr int64_t kMaxGroups = 64;
    allow_keys(section, {"ub_groups", "ub_bank_kib", "l1_bank_kib"});
    if (const auto groups = has_base_ ? find(section, "ub_groups") : require(section, "ub_groups")) {
      chip_.banks.ub_groups = groups->integer(1, kMaxGroups);
      if (!std::has_single_bit(chip_.banks.ub_groups)) groups->reject("`ub_groups` must be a power of two");
    }
    if (const auto size = find(section, "ub_bank_kib"))
      chip_.banks.ub_bank_bytes = size->integer(0, kMaxBufferKibibytes) << 10;
    if (const auto size = find(section, "l1_bank_kib"))
      chip_.banks.l1_bank_bytes = size->integer(0, kMaxBufferKibibytes) << 10;
  }

  void read_paths(const Entry& section) {
    for (const Entry& from : section.table()) {
      auto& paths = chip_.paths[index_of(space_named(from, from.key))];
      paths = {};
      for (const Entry& to : from.table())
        paths[index_of(space_named(to, to.key))] = pipe_named(to, to.text());
    }
  }

  void read_events(const Entry& section) {
    for (const Entry& from : section.table()) {
      auto& events = chip_.events[index_of(pipe_named(from, from.key))];
      events = {};
      for (const std::string_view to : words_of(from.text())) events[index_of(pipe_named(from, to))] = true;
    }
  }

  void read_features(const Entry& section) {
    for (const Entry& entry : section.table()) {
      check_name(entry, "feature", entry.key, std::mem_fn(&Architecture::features));
      chip_.features[entry.key] = {std::string(entry.key), entry.flag()};
    }
    chip_.coupled = chip_.has("coupled");
    chip_.vector_pipe_in_order = chip_.has("vector_pipe_in_order");
    chip_.cross_core_wait_blocks_scalar = chip_.has("cross_core_wait_blocks_scalar");
  }

  void read_numbers(const Entry& section) {
    for (const Entry& entry : section.table()) {
      check_name(entry, "number", entry.key, std::mem_fn(&Architecture::numbers));
      const auto [low, high] = range_of_number(entry.key);
      chip_.numbers[entry.key] = {std::string(entry.key), entry.integer(low, high)};
    }
    if (author_ == Author::User && !has_base_)
      for (const Fact<int64_t>& number : architecture(kDefaultArch).numbers) require(section, number.name);
    chip_.vector_cores_per_cube = chip_.number("vector_cores_per_cube");
    chip_.event_ids = chip_.number("event_ids");
    chip_.user_event_ids = chip_.event_ids - chip_.number("reserved_event_ids");
    // A TPipe on a cube core holds three ids of one event.
    if (chip_.user_event_ids < 4)
      section.reject("at least 4 `event_ids` must be left after the reserved ones");
  }

  void read_operations(const Entry& section) {
    auto operations = has_base_ ? *chip_.operations : KeyMap<Operation>{};
    for (const Entry& group : section.table())
      for (const Entry& entry : group.table()) {
        const std::string name = fmt::format("{}.{}", group.key, entry.key);
        check_name(entry, "operation", name,
                   [](const Architecture& chip) -> const auto& { return *chip.operations; });
        Operation& operation = operations[name];
        if (entry.value.is_boolean() && !entry.flag()) {
          operation = {};
        } else {
          operation.name = name;
          if (entry.value.is_boolean()) continue;
          read_operation(entry, operation);
          if (author_ == Author::User) check_parameters(entry, name);
        }
      }
    chip_.operations = std::make_shared<KeyMap<Operation>>(std::move(operations));
  }

  // The code looks only for those that Jumar's own files name, so any other would be ignored.
  static void check_parameters(const Entry& entry, std::string_view name) {
    const auto is_known = [&](std::string_view word, auto Operation::* table) {
      return std::ranges::any_of(architectures(), [&](Arch arch) {
        const Operation* operation = architecture(arch).operations->find(hash_of(name));
        return operation && (operation->*table).find(hash_of(word));
      });
    };
    for (const Entry& field : entry.table()) {
      if (field.key == "forms")
        for (const std::string_view form : words_of(field.text()))
          if (!is_known(form, &Operation::forms)) field.reject_unknown("form", form, {});
      if (field.key != "ranges" && field.key != "alignments") continue;
      for (const Entry& item : field.table())
        if (!(field.key == "ranges" ? is_known(item.key, &Operation::ranges)
                                    : is_known(item.key, &Operation::alignments)))
          item.reject_unknown("parameter", item.key, {});
    }
  }

  void read_speeds() {
    Speeds speeds = has_base_ ? *chip_.speeds : Speeds{};
    // The base's fit says nothing about another chip.
    speeds.calibrated = false;
    const bool adds_simt = chip_.has("simt") && !base_has_simt_;
    if (const auto timing = adds_simt ? require(file_, "timing") : section("timing"))
      read_timing(*timing, !has_base_, adds_simt, speeds);
    chip_.speeds = std::make_shared<Speeds>(speeds);
  }

  Entry file_;
  Author author_;
  bool has_base_ = false, base_has_simt_ = false;
  Architecture chip_;
};

}  // namespace

Architecture read_chip(std::string_view text, std::string_view path, Author author) try {
  const toml::table file = toml::parse(text, path);
  return Reader(file, author).read();
} catch (const toml::parse_error& error) {
  throw base::InputError(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
}

}  // namespace jumar::arch
