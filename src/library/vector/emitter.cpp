#include "library/vector/emitter.h"

#include <map>
#include <mutex>
#include <ranges>

#include "isa/per_thread.h"
#include "isa/vector/map.h"
#include "isa/vector/rearrange.h"
#include "isa/vector/reduce.h"
#include "isa/vector/select.h"
#include "numeric/convert.h"

namespace jumar::library {
namespace {

using isa::vector::Lanes;
using isa::vector::Layout;
using isa::vector::Rearrange;
using isa::vector::Source;

Layout layout_of(const View& view, uint32_t width) {
  Layout layout = Layout::dense(view.name, view.place, view.type, width);
  if (!view.on_a_block) layout.alignment = layout.bytes(1);
  return layout;
}

}  // namespace

// What an instruction reads from UB is loaded, and what it writes there is stored. A plain copy is only that.
void Listing::describe(isa::Body& body) const {
  struct Held {
    uintptr_t low, high;
    isa::Body::Id result;
  };
  std::vector<Held> held;
  for (const auto& instruction : instructions) {
    const auto repeats = static_cast<uint32_t>(instruction->work.repeats);
    isa::Body::Operation operation{instruction->opcode, instruction->work.type, repeats};
    for (const isa::Access& access : instruction->footprint) {
      if (access.writes()) continue;
      if (!holds(access.place)) operation.take(body.add({Opcode::Load, DataType::Opaque, repeats}));
      for (const Held& value : held | std::views::reverse)
        if (value.low < access.region.high() && access.region.low() < value.high) {
          operation.take(value.result);
          break;
        }
    }
    const isa::Body::Id result = operation.opcode == Opcode::Move ? operation.inputs[0] : body.add(operation);
    for (const isa::Access& access : instruction->footprint) {
      if (!access.writes()) continue;
      const Held value{access.region.low(), access.region.high(), result};
      std::erase_if(held, [&](const Held& old) { return value.low <= old.low && old.high <= value.high; });
      if (holds(access.place))
        held.push_back(value);
      else
        body.add({Opcode::Store, DataType::Opaque, repeats, {result}});
    }
  }
}

Source Emitter::Piece::source(const View& view) const {
  if (!view) return {};
  Layout layout = layout_of(view.at(row, column), lanes.width);
  if (view.is_vector() && view.step == 0) layout.block_step = layout.repeat_step = 0;
  if (down_rows) layout.repeat_step = view.pitch / 8;
  return {view.form, layout, view.scalar};
}

// Rows that adjoin are one row. Otherwise an instruction takes a row, or a strip of columns, whichever needs
// fewer.
std::vector<Emitter::Piece> Emitter::pieces(std::initializer_list<const View*> views, Size size) {
  int64_t width = 128;
  bool adjoin = true, has_strips = false;
  for (const View* view : views) {
    if (*view) width = std::min<int64_t>(width, isa::vector::lanes_per_repeat(view->type));
    if (!view->is_vector()) continue;
    adjoin &= view->step != 0 && view->pitch == size.columns * view->step;
    has_strips |= view->strip_columns != 0;
  }
  if (adjoin && !has_strips) size = {1, size.rows * size.columns};

  std::vector<Piece> result;
  if (!has_strips && size.rows <= divide_up(size.columns, width)) {
    for (int64_t row = 0; row < size.rows; ++row)
      result.push_back({row, 0, Lanes::counted(width, size.columns), false});
    return result;
  }
  for (int64_t column = 0, count = 0; column < size.columns; column += count) {
    count = std::min(width, size.columns - column);
    for (const View* view : views)
      if (view->strip_columns != 0) count = std::min(count, view->strip_columns - view->at(0, column).lead);
    result.push_back({0, column, Lanes::leading(width, size.rows, count), true});
  }
  return result;
}

const char* Emitter::name(Opcode opcode) const {
  using Key = std::pair<Opcode, const char*>;
  static const isa::PerThread<std::map<Key, const char*>> known;
  const char*& found = (*known)[{opcode, routine_}];
  if (found) return found;
  // Instructions that have one name must have one pointer to it, whichever thread made them.
  static std::mutex lock;
  static auto& names = *new std::map<Key, std::string>;
  const std::scoped_lock hold(lock);
  return found = names.try_emplace({opcode, routine_}, fmt::format("{} in {}", name_of(opcode), routine_))
                     .first->second.c_str();
}

template <class Instruction>
void Emitter::emit(Instruction instruction) {
  if (!listing_) {
    instruction.name = name(instruction.opcode);
    return request_.issue(std::move(instruction));
  }
  listing_->instructions.push_back(std::make_unique<Instruction>(std::move(instruction)));
}

void Emitter::barrier() {
  if (!listing_) request_.core().order(Pipe::V, Pipe::V);
}

void Emitter::map(const isa::vector::Formula& formula, const View& dst, const View& a, const View& b,
                  Size size) {
  for (const Piece& piece : pieces({&dst, &a, &b}, size))
    emit(isa::vector::Map(routine_, formula, piece.layout(dst), {piece.source(a), piece.source(b)},
                          piece.lanes));
  barrier();
}

void Emitter::copy(const View& dst, const View& src, Size size) {
  if (dst.is_dense() && (src.is_dense() || src.step == 0)) {
    if (dst.place.address != src.place.address || dst.pitch != src.pitch)
      map(Operation::Copy, dst, src, {}, size);
    return;
  }
  const uint32_t bytes = numeric::bytes_of(dst.type);
  const auto axis = [](int64_t count, int64_t dst_bits, int64_t src_bits) {
    return Rearrange::Axis{static_cast<uint64_t>(count), dst_bits / 8, src_bits / 8};
  };
  const Rearrange::Move move{layout_of(dst, 1),
                             layout_of(src, 1),
                             bytes,
                             {axis(dst.copies, bits_of(dst.type), 0), axis(size.columns, dst.step, src.step),
                              axis(size.rows, dst.pitch, src.pitch)}};
  emit(Rearrange(routine_, dst.copies > 1 ? Opcode::Brcb : Opcode::GatherMask, {move}));
  barrier();
}

void Emitter::spread(View dst, const View& src, int64_t rows) {
  dst.copies = block_lanes(dst.type);
  copy(dst, src, {rows, 1});
}

void Emitter::choose(Comparison comparison, const View& dst, const std::array<View, 4>& sources,
                     const View& mask, Size size) {
  const auto& [yes, no, a, b] = sources;
  for (const Piece& piece : pieces({&dst, &yes, &no, &a, &b}, size)) {
    isa::vector::Compare compare(routine_, comparison, mask.place, piece.source(a), piece.source(b),
                                 piece.lanes, request_.results());
    compare.footprint.back().operand = mask.name;
    emit(std::move(compare));
    barrier();
    emit(isa::vector::Select(routine_, piece.layout(dst),
                             {Layout::of_bits(mask.name, mask.place, piece.lanes.width / 8)},
                             piece.source(yes), piece.source(no), piece.lanes));
    barrier();
  }
}

void Emitter::choose_by_bit(const View& dst, const View& bits, const View& yes, const View& no, Size size) {
  for (const Piece& piece : pieces({&dst, &bits, &yes, &no}, size)) {
    Layout table = Layout::of_bits(bits.name, bits.at(piece.row, piece.column).place,
                                   (piece.down_rows ? bits.pitch : piece.lanes.width) / 8);
    table.alignment = 1;
    emit(isa::vector::Select(routine_, piece.layout(dst), {table}, piece.source(yes), piece.source(no),
                             piece.lanes));
  }
  barrier();
}

void Emitter::number(const View& dst, int64_t first, int64_t columns) {
  const Piece piece = pieces({&dst}, {1, columns}).front();
  const auto value = [first, type = dst.type, width = piece.lanes.width](uint64_t repeat, uint32_t lane) {
    return numeric::encode_integer(type, first + repeat * width + lane);
  };
  emit(isa::vector::Generate(routine_, Opcode::Sequence, piece.layout(dst), piece.lanes, value));
  barrier();
}

void Emitter::exactly(double (*function)(double, double), const View& dst, const View& a, const View& b,
                      Size size) {
  for (const Piece& piece : pieces({&dst, &a, &b}, size)) {
    const std::array sources{piece.source(a), piece.source(b)};
    const auto value = [=](uint64_t repeat, uint32_t lane) {
      const auto operand = [&](const Source& source) {
        return std::bit_cast<float>(static_cast<uint32_t>(
            source.is_vector() ? numeric::load(DataType::Float, source.layout.at(repeat, lane), 0)
                               : source.scalar));
      };
      return std::bit_cast<uint32_t>(static_cast<float>(function(operand(sources[0]), operand(sources[1]))));
    };
    isa::vector::Generate instruction(routine_, Opcode::Remainder, piece.layout(dst), piece.lanes, value);
    for (const Source& source : sources) instruction.cover(source, piece.lanes);
    emit(std::move(instruction));
  }
  barrier();
}

void Emitter::reduce(Operation operation, const View& line, const View& src, Size size) {
  using isa::vector::Reduction;
  const uint32_t width = isa::vector::lanes_per_repeat(src.type);
  const Piece piece{0, 0, Lanes::leading(width, size.rows, size.columns), true};
  const Reduction reduction = operation == Operation::Add   ? Reduction::Sum
                              : operation == Operation::Max ? Reduction::Max
                                                            : Reduction::Min;
  isa::vector::Reduce instruction(routine_, {reduction, src.type},
                                  {line.place, 1, width, isa::vector::ReduceOrder::OnlyValue},
                                  piece.layout(src), piece.lanes, request_.results());
  instruction.footprint.back().operand = line.name;
  emit(std::move(instruction));
  barrier();
}

}  // namespace jumar::library
