// Copy: choosing the path, and the paths of the vector core.
#include <algorithm>

#include "compiler/buffers/lowering.h"

namespace jumar::compiler {
namespace {

// The rounding of a conversion that is one instruction.
std::optional<std::string_view> rounding_of(const std::string& from, const std::string& to) {
  // clang-format off
  static const std::map<std::pair<std::string, std::string>, std::string_view> kRoundings = {
      {{"half", "float"}, "NONE"}, {{"bfloat16_t", "float"}, "NONE"}, {{"int16_t", "float"}, "NONE"},
      {{"int8_t", "half"}, "NONE"}, {{"uint8_t", "half"}, "NONE"}, {{"int32_t", "int64_t"}, "NONE"},
      {{"int32_t", "int16_t"}, "NONE"}, {{"int64_t", "int32_t"}, "NONE"},
      {{"fp8_e4m3fn_t", "float"}, "NONE"}, {{"fp8_e5m2_t", "float"}, "NONE"},
      {{"float", "half"}, "RINT"}, {{"float", "bfloat16_t"}, "RINT"}, {{"int32_t", "float"}, "RINT"},
      {{"int64_t", "float"}, "RINT"}, {{"int16_t", "half"}, "RINT"},
      {{"float", "fp8_e4m3fn_t"}, "RINT"}, {{"float", "fp8_e5m2_t"}, "RINT"},
      {{"float", "int32_t"}, "RINT"}, {{"float", "int16_t"}, "RINT"}, {{"float", "int64_t"}, "RINT"},
      {{"half", "int32_t"}, "RINT"}, {{"half", "int16_t"}, "RINT"}, {{"half", "int8_t"}, "RINT"},
      {{"half", "uint8_t"}, "RINT"}, {{"bfloat16_t", "int32_t"}, "RINT"}};
  // clang-format on
  const auto found = kRoundings.find({from, to});
  return found != kRoundings.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

void BufferLowering::copy(const Op& op) {
  Part target = part_of(op.operands[kTarget]), source = part_of(op.operands[kSource]);
  const Scope to = target.scope, from = source.scope;
  const bool transposes = has_word(op, "transpose"), is_within_ub = from == Scope::UB && to == Scope::UB,
             stages = from == Scope::L1 && (to == Scope::L0A || to == Scope::L0B);
  const auto refuse_if = [&](bool refused, std::string_view what) {
    if (refused)
      throw refusal(fmt::format("a copy from {} to {} cannot {}", describe(source), describe(target), what));
  };
  if (has_word(op, "scales")) {
    refuse_if(!stages, "load scales");
    return stage_scales(as_matrix(target), as_matrix(source));
  }
  refuse_if(transposes && !is_within_ub && !stages, "transpose");
  refuse_if(has_word(op, "relu") && from != Scope::L0C, "apply ReLU");
  refuse_if(!atomic_kind(op).empty() && !is_global(to), "be atomic");
  refuse_if(target.element != source.element && !is_within_ub && from != Scope::L0C, "convert the elements");

  std::optional<Code> padding;
  if (op.operands.size() > kPadding) padding = values_.scalar(op.operands[kPadding]);
  const bool covers = padding || to == Scope::L1 || std::ranges::all_of(source.axes, &Axis::is_whole);
  // Scales stay at their buffer's address when its values are replaced.
  const bool keeps_scales = stages && any_op(values_.kernel_.body, [&](const Op& other) {
                              return other.opcode == Opcode::Copy && has_word(other, "scales") &&
                                     base_of(other.operands[kTarget]) == base_of(op.operands[kTarget]);
                            });
  if (covers && !keeps_scales && target.buffers != source.buffers)
    renew(op.operands[kTarget], stages ? Pipe::MTE1 : is_within_ub ? Pipe::V : Pipe::MTE2, op);
  if (stages) return stage_matrix(as_matrix(target), as_matrix(source), transposes);
  if (transposes && source.axes.size() > 1)
    std::swap(source.axes.back(), source.axes[source.axes.size() - 2]);
  match(target, source);
  if (is_within_ub) {
    refuse_if(padding.has_value(), "pad");
    move(target, source);
  } else if (is_global(from) && to == Scope::UB) {
    load(target, source, padding);
  } else if (from == Scope::UB && is_global(to)) {
    store(target, source, atomic_kind(op));
  } else if (is_global(from) && to == Scope::L1) {
    load_matrix(target, source);
  } else if (from == Scope::L0C && is_global(to)) {
    store_matrix(target, source, atomic_kind(op), has_word(op, "relu"));
  } else {
    throw refusal(fmt::format("no pipe copies from {} to {}", describe(source), describe(target)),
                  "copy through UB on a vector core, or through L1 on a cube core");
  }
}

// Gives both sides the same axes, and as few as it can.
void BufferLowering::match(Part& target, Part& source) const {
  const auto is_free = [](const Part& part) {
    return part.is_run() && part.axes[0].is_whole() && !holds_matrices(part.scope);
  };
  if (target.is_run() && source.is_run() && target.lanes() == source.lanes() &&
      !holds_matrices(target.scope) && !holds_matrices(source.scope)) {
    for (Part* part : {&target, &source}) part->axes = {{part->lanes(), part->run_length(), "1", 1}};
  } else if (target.shape() != source.shape()) {
    if (target.lanes() != source.lanes() || (!is_free(target) && !is_free(source)))
      throw refusal(fmt::format("{} does not have the shape of {}", describe(source), describe(target)), {},
                    FindingKind::BadParameter);
    if (is_free(target))
      target = target.reshaped(source.shape());
    else
      source = source.reshaped(target.shape());
  }
}

// With the lanes that exist on both sides.
std::vector<BufferLowering::Axis> BufferLowering::common_axes(const Part& target, const Part& source) {
  std::vector<Axis> common = target.axes;
  for (size_t axis = 0; axis < common.size(); ++axis)
    common[axis].count = smaller(common[axis].count, source.axes[axis].count);
  return common;
}

// Calls `body` with exactly two axes on each side, of which the second steps by 1.
void BufferLowering::for_each_plane(Part target, Part source,
                                    const std::function<void(const Part&, const Part&)>& body) {
  const bool has_rows = target.axes.back().steps_by(1) && source.axes.back().steps_by(1);
  for (Part* part : {&target, &source}) {
    if (!has_rows) part->axes.push_back(Axis::whole(1, 1));
    if (part->axes.size() == 1)
      part->axes.insert(
          part->axes.begin(),
          Axis::whole(1, holds_matrices(part->scope) ? part->width : round_up(part->lanes(), 32)));
  }
  for_each_outer(common_axes(target, source), 2,
                 [&](const Index& index) { body(target.at(index), source.at(index)); });
}

BufferLowering::Code BufferLowering::box_of(const Part& global, const Part& local) {
  return fmt::format("tile::box({}, {}, {})", bare(smaller(global.axes[0].count, local.axes[0].count)),
                     bare(smaller(global.axes[1].count, local.axes[1].count)), bare(global.axes[0].stride));
}

// A DMA starts every row on a block of UB, so other rows pass through a buffer that has those gaps. If the
// lanes of `global` are not adjacent, each becomes a row.
BufferLowering::Part BufferLowering::spread_out(const Part& local, Part& global) {
  Part spread = local;
  if (!global.axes.back().steps_by(1))
    for (Part* part : {&spread, &global}) part->axes.push_back(Axis::whole(1, 1));
  return padded_like(spread, "spread");
}

void BufferLowering::load(const Part& target, const Part& source, const std::optional<Code>& padding) {
  const bool is_short = padding && !std::ranges::all_of(source.axes, &Axis::is_whole);
  if (source.axes.size() > 2 && is_short) {
    // Planes that do not exist are padded like any other.
    for_each_outer(target.axes, target.axes.size() - 1, [&](const Index& index) {
      Part plane = source.at(index);
      plane.axes[0].count =
          fmt::format("({} < {} ? {} : 0)", index[0], source.axes[0].count, plane.axes[0].count);
      load(target.at(index), plane, padding);
    });
    return;
  }
  if (!target.has_aligned_rows() || !source.axes.back().steps_by(1)) {
    Part from = source, spread = spread_out(target, from);
    load(spread, from, padding);
    spread.axes.resize(target.axes.size(), {});
    for (size_t axis = 0; axis < spread.axes.size() && !padding; ++axis)
      spread.axes[axis].count = source.axes[axis].count;
    return move(target, spread);
  }
  for_each_plane(target, source, [&](const Part& to, const Part& from) {
    const Code arguments = fmt::format("{}, {}", to.start(), to.axes[0].stride), box = box_of(from, to),
               value = padding.value_or("0");
    Statement& dma = emit(
        Pipe::MTE2, fmt::format("tile::load({}, {}, {}, {});", arguments, bare(from.start()), box, value),
        {from}, to);
    if (!is_short) return;
    const Code test = fmt::format("if (const tile::Padding rest({}, {}, {}); rest.is_needed({}))", box,
                                  to.axes[0].count, to.axes[1].count, 32 / to.bytes()),
               fill = fmt::format("rest.fill({}, {});", arguments, value);
    // Hand-written flags take the whole copy for work of MTE2, so there the padding stands between fences.
    if (program_.has_manual_fences)
      dma.text += fmt::format(" {} {{ {} {} {} }}", test, fence_call(program_, Pipe::MTE2, Pipe::V), fill,
                              fence_call(program_, Pipe::V, Pipe::MTE2));
    else
      emit(Pipe::V, fmt::format("{} {}", test, fill), {}, to);
  });
}

void BufferLowering::store(const Part& target, const Part& source, std::string_view atomic) {
  if (target.format == "unsigned" && (atomic == "max" || atomic == "min"))
    throw refusal(fmt::format("a DMA cannot take an atomic {} of unsigned integers", atomic),
                  "use a signed type, or update one element at a time");
  if (!source.has_aligned_rows() || !target.axes.back().steps_by(1)) {
    Part to = target;
    const Part spread = spread_out(source, to);
    Part lanes = spread;
    lanes.axes.resize(source.axes.size(), {});
    move(lanes, source);
    return store(to, spread, atomic);
  }
  for_each_plane(target, source, [&](const Part& to, const Part& from) {
    emit(Pipe::MTE3,
         shielded(fmt::format("tile::store<{}>({}, {}, {}, {});", update_name(atomic), bare(to.start()),
                              box_of(to, from), from.start(), from.axes[0].stride),
                  to, atomic),
         {from}, to);
  });
}

void BufferLowering::move(Part target, Part source) {
  match(target, source);
  const bool converts = target.element != source.element;
  const std::optional<std::string_view> rounding = rounding_of(source.type(), target.type());
  const bool moves_halfwords =
      target.bytes() > 1 ||
      (target.axes.back().is_whole() && source.axes.back().is_whole() && target.axes.back().extent % 2 == 0);
  if (!target.has_aligned_rows() || !source.has_aligned_rows() || (converts ? !rounding : !moves_halfwords))
    return move_lanes(target, source);
  for_each_plane(target, source, [&](const Part& to, const Part& from) {
    const Code rest = fmt::format("{}, {}, {}, {}", to.axes[0].stride, from.axes[0].stride,
                                  smaller(to.axes[0].count, from.axes[0].count),
                                  smaller(to.axes[1].count, from.axes[1].count));
    emit(Pipe::V,
         converts ? fmt::format("tile::convert_rows({}, {}, {}, RoundMode::CAST_{});", to.typed_start(),
                                from.typed_start(), rest, *rounding)
                  : fmt::format("tile::copy_rows({}, {}, {});", to.start(), from.start(), rest),
         {from}, to);
  });
}

void BufferLowering::move_lanes(const Part& target, const Part& source) {
  const bool converts = target.element != source.element;
  if (converts && (target.type().starts_with("fp8") || source.type().starts_with("fp8")))
    throw refusal("8-bit floats convert only to and from float32, in rows that start on 32 bytes");
  values_.note_scalar_loop(Type{target.element, target.shape()},
                           converts && !rounding_of(source.type(), target.type())
                               ? "there is no vector instruction for this conversion"
                               : "its rows are not consecutive lanes that start on 32 bytes");
  for_each_outer(common_axes(target, source), 0, [&](const Index& index) {
    Code value = values_.define(Type{source.element}, "lane", element_of(source.at(index)), source.buffers);
    if (converts && source.format == "unsigned") value = fmt::format("tile::as_unsigned({})", value);
    set_element(target.at(index),
                converts ? fmt::format("tile::converted<{}>({})", target.type(), value) : value);
  });
}

}  // namespace jumar::compiler
