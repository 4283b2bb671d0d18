#include <fmt/ranges.h>

#include <cstring>
#include <fstream>
#include <span>

#include "api/debug/room.h"
#include "jumar/abi/buffers.h"
#include "jumar/abi/core.h"
#include "jumar/abi/debug.h"
#include "jumar/numbers/multiples.h"
#include "machine/core.h"
#include "machine/last_dump.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"
#include "numeric/convert.h"

namespace jumar::abi {
namespace {

using machine::Core;

// The chip's own limit on one dump.
constexpr size_t kMostBytes = size_t{30} * 1024;

std::string type_name(DataType type) {
  switch (type) {
    case DataType::Half: return "float16";
    case DataType::Float: return "float32";
    default: {
      const std::string_view name = name_of(type);
      return std::string(name.ends_with("_t") ? name.substr(0, name.size() - 2) : name);
    }
  }
}

std::string element(DataType type, const void* data, size_t index) {
  const uint64_t code = numeric::load(type, data, index);
  if (numeric::is_float(type)) return fmt::format("{:f}", numeric::decode(type, code));
  if (numeric::is_unsigned(type)) return std::to_string(code);
  return std::to_string(numeric::decode_integer(type, code));
}

class Printer {
 public:
  Printer(const void* data, const Dump& what) : data_(data), what_(what) {}

  std::string print(uint64_t address, std::string_view position) {
    text_ = fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n",
                        what_.label, address, type_name(what_.type), position, what_.count);
    const std::span shape(what_.shape, what_.rank);
    double size = 1;
    for (const uint32_t extent : shape) size *= extent;
    if (!shape.empty() && size != what_.count) {
      text_ += fmt::format("shape is {}, dumpSize is {}, {}.\n", shape, what_.count,
                           size > what_.count ? "data is not enough" : "dumpSize is greater than shapeSize");
    }
    if (shape.empty() || size == 0 || size > kMostBytes)
      list({&what_.count, 1}, ", ");
    else
      list(shape, ",");
    return text_ + '\n';
  }

 private:
  void list(std::span<const uint32_t> shape, std::string_view separator) {
    text_ += '[';
    for (uint32_t i = 0; i < shape.front(); ++i) {
      if (i) text_ += shape.size() > 1 ? ",\n" : separator;
      if (shape.size() > 1)
        list(shape.subspan(1), separator);
      else
        text_ += next_ < what_.count ? element(what_.type, data_, next_++) : "-";
    }
    text_ += ']';
  }

  const void* data_;
  const Dump& what_;
  size_t next_ = 0;
  std::string text_;
};

// Whether the dump can be printed from a source with `room` bytes left. Otherwise it says why not.
bool printable(Core& core, const Dump& what, uint64_t room, std::string_view source) {
  const size_t bytes = numeric::bytes_of(what.type, what.count);
  if (!numeric::is_integer(what.type) && !numeric::is_float(what.type)) {
    core.error(FindingKind::BadParameter, "a dump cannot print {}", what.type);
  } else if (bytes > room) {
    core.error(FindingKind::OutOfBounds, "a dump of {} bytes passes the end of {}, where {} are left", bytes,
               source, room);
  } else if (bytes > kMostBytes) {
    core.warning(FindingKind::Capacity, "a dump of {} bytes prints nothing: the limit is {}", bytes,
                 kMostBytes);
  } else {
    return true;
  }
  return false;
}

void use_room(Core& core, const Dump& what) {
  constexpr size_t kHeaderBytes = 72;
  api::use_debug_room(core, kHeaderBytes + round_up(numeric::bytes_of(what.type, what.count), 32));
}

uint64_t room_at(const Core& core, const isa::Place& place) {
  uintptr_t begin = 0, end = 0;
  if (place.space != Space::GM) {
    begin = core.base_of(place.space);
    end = begin + core.architecture().capacity(place.space);
  } else if (const auto* allocation = machine::GlobalMemory::instance().find(place.address)) {
    begin = allocation->begin;
    end = allocation->end;
  }
  return place.address >= begin && place.address < end ? end - place.address : 0;
}

std::string_view position_of(Space space) {
  return space == Space::BT ? "BIAS" : space == Space::FB ? "FIXBUF" : name_of(space);
}

// FB holds only the fields of a quantisation word: bits 0 to 7, 13 to 31 and 37 to 46.
std::vector<uint64_t> kept_in_fb(const isa::Place& place, const Dump& what) {
  const size_t bytes = numeric::bytes_of(what.type, what.count);
  std::vector<uint64_t> words((bytes + 7) / 8);
  std::memcpy(words.data(), place.data(), bytes);
  for (uint64_t& word : words) word &= 0x7fe0'ffff'e0ff;
  return words;
}

void settle(Core& core) {
  for (const Pipe pipe : kPipes)
    if (pipe != Pipe::S) core.drain(pipe);
  core.block_state<machine::LastDump>() = {core.engine().sequence(), core.site()};
}

// The finished bytes at the start of a tensor, or null if this core cannot read that many.
const char* contents(Core& core, const Operand& tensor, uint64_t bytes) {
  if (!arch::has_space(core.kind(), tensor.space)) return nullptr;
  const isa::Place place = core.resolve(tensor);
  if (bytes > room_at(core, place)) {
    core.error(FindingKind::OutOfBounds, "these {} bytes pass the end of {}", bytes, place.space);
    return nullptr;
  }
  settle(core);
  return place.data<char>();
}

}  // namespace

void print_tensor(const Operand& tensor, DataType type, uint32_t count) {
  Core& core = Core::current();
  if (!printable(core, {type, 0, 0}, 0, {})) return;
  const char* data = contents(core, tensor, numeric::bytes_of(type, count));
  const uint32_t per_line = 256 / bits_of(type);
  for (uint32_t first = 0; data && first < count; first += per_line) {
    std::string line = fmt::format("{:04}:", first);
    for (uint32_t i = first; i < std::min(count, first + per_line); ++i) line += ' ' + element(type, data, i);
    core.print(line + '\n');
  }
}

bool save_tensor(const Operand& tensor, const char* path) {
  Core& core = Core::current();
  const char* data = contents(core, tensor, tensor.length);
  bool saved = false;
  if (data)
    core.in_core_order([&] {
      saved = std::ofstream(path, std::ios::binary)
                  .write(data, static_cast<int64_t>(tensor.length))
                  .flush()
                  .good();
    });
  return saved;
}

void dump(const Operand& source, const Dump& what) {
  Core& core = Core::current();
  // Both kinds of core run a MIX kernel's code, and each prints only its own buffers.
  if (source.space != Space::GM && !arch::has_space(core.kind(), source.space)) return;
  const isa::Place place = core.resolve(source);
  const bool global = place.space == Space::GM;
  if (what.count == 0) return;
  if (!printable(core, what, room_at(core, place), global ? "its allocation" : name_of(place.space))) return;
  check_listed("utility.Dump", "a dump", what.type);
  if (place.space == Space::L0A || place.space == Space::L0B) report_unlisted("a dump of L0A or L0B");
  use_room(core, what);
  // The chip copies a dump out by DMA.
  if (!global && place.address % arch::alignment_of(place.space) != 0)
    core.warning(FindingKind::Misaligned, "a dump from {} must start at a multiple of {} bytes", place.space,
                 arch::alignment_of(place.space));
  settle(core);
  // In GM the offset into the allocation is shown, which is the same on every run.
  const uintptr_t base =
      global ? machine::GlobalMemory::instance().find(place.address)->begin : core.base_of(place.space);
  const std::vector<uint64_t> kept =
      place.space == Space::FB ? kept_in_fb(place, what) : std::vector<uint64_t>{};
  const void* data = place.data();
  core.print(
      Printer(kept.empty() ? data : kept.data(), what).print(place.address - base, position_of(place.space)));
}

void dump_register(const void* bytes, size_t size, const Dump& what) {
  Core& core = Core::current();
  if (!printable(core, what, size, "the register")) return;
  use_room(core, what);
  core.print(Printer(bytes, what).print(0, "REG"));
}

}  // namespace jumar::abi
