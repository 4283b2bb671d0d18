#include "isa/vector/map.h"

namespace jumar::isa::vector {

Opcode opcode_of(Operation operation, bool a_is_vector, bool b_is_vector) {
  switch (operation) {
    case Operation::Copy: return a_is_vector ? Opcode::Move : Opcode::Duplicate;
    case Operation::Convert:
    case Operation::RoundToInteger: return Opcode::Cast;
    case Operation::ShiftRightRounding: return Opcode::ShiftRight;
    case Operation::MulAddDst: return b_is_vector ? Opcode::MulAddDst : Opcode::Axpy;
    default:
      return static_cast<Opcode>(index_of(Opcode::Abs) + index_of(operation) - index_of(Operation::Abs));
  }
}

Map::Map(const char* api, const Formula& formula, const Layout& dst, const Sources& sources,
         const Lanes& lanes)
    : VectorInstruction(api, opcode_of(formula.operation, sources[0].is_vector(), sources[1].is_vector()),
                        sources[0].layout.type, lanes.repeats),
      formula_(formula),
      dst_(dst),
      sources_(sources),
      lanes_(lanes) {
  for (size_t which = 0; which < sources.size(); ++which) {
    cover(sources[which], lanes);
    if (sources[which].is_vector()) aliasing_[which] = aliasing(dst, lanes, sources[which].layout, lanes);
  }
  cover(dst, AccessKind::Write, lanes);
}

// Contiguous operands are used where they lie, in one call if they all are. The others pass through tiles.
// Either way the result is that of a unit that reads a whole repeat, writes it, and goes on to the next.
void Map::execute() const {
  if (lanes_.empty()) return;
  Inputs inputs;
  std::array<uint64_t, 3> uniform_values{};
  std::array<bool, 3> tiled{};
  const bool dst_tiled = !dst_.contiguous(lanes_);
  uint64_t repeats_at_once = dst_tiled ? Tile::kRepeats : lanes_.repeats;
  for (size_t which = 0; which < inputs.size(); ++which) {
    const Source& source = sources_[which];
    if (source.form == Form::Absent) continue;
    uniform_values[which] = source.uniform_value();
    inputs[which] = {&uniform_values[which], source.layout.type, !source.is_vector()};
    tiled[which] =
        source.is_vector() && (aliasing_[which] > Aliasing::Exact || !source.layout.contiguous(lanes_));
    if (tiled[which])
      repeats_at_once = std::min(repeats_at_once, aliasing_[which] == Aliasing::Chained ? 1 : Tile::kRepeats);
  }

  std::array<Tile, 3> tiles;
  Tile results;
  for_each_window(lanes_, repeats_at_once, lanes_.end, [&](const Tile::Window& window) {
    for (size_t which = 0; which < inputs.size(); ++which) {
      if (!sources_[which].is_vector()) continue;
      const Layout& layout = sources_[which].layout;
      if (tiled[which]) tiles[which].load(layout, lanes_, window);
      inputs[which].data = tiled[which] ? tiles[which].bytes : layout.at(window.first, 0);
    }
    evaluate(formula_, dst_tiled ? results.bytes : dst_.at(window.first, 0), inputs,
             lanes_.span(window.first, window.count));
    if (dst_tiled) results.store(dst_, lanes_, window);
  });
}

WideProduct::WideProduct(const char* api, const std::array<Layout, 2>& halves,
                         const std::array<Layout, 2>& factors, const Lanes& lanes)
    : VectorInstruction(api, Opcode::MulHigh, factors[0].type, lanes.repeats),
      halves_(halves),
      factors_(factors),
      lanes_(lanes) {
  for (const Layout& factor : factors) cover(factor, AccessKind::Read, lanes);
  for (const Layout& half : halves) cover(half, AccessKind::Write, lanes);
}

void WideProduct::execute() const {
  std::array<Tile, 2> results;
  for_each_window(lanes_, 1, lanes_.width, [&](const Tile::Window& window) {
    const Inputs inputs = {Input{factors_[0].at(window.first, 0), work.type},
                           Input{factors_[1].at(window.first, 0), work.type}};
    for (const size_t half : {0, 1})
      evaluate({half == 0 ? Operation::Mul : Operation::MulHigh, work.type}, results[half].bytes, inputs,
               lanes_.end_of(window.first));
    for (const size_t half : {0, 1}) results[half].store(halves_[half], lanes_, window);
  });
}

}  // namespace jumar::isa::vector
