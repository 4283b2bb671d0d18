// Vector operations on regions of UB.
#include <algorithm>

#include "compiler/buffers/lowering.h"

namespace jumar::compiler {
namespace {

struct Functions {
  const char* on_regions;
  const char* with_scalar = nullptr;  // if the last operand is one
};

// clang-format off
const std::map<std::string, Functions> kLaneByLane = {
    {"add", {"Add", "Adds"}}, {"sub", {"Sub", "tile::subtract_scalar"}}, {"mul", {"Mul", "Muls"}},
    {"div", {"Div", "tile::divide_by_scalar"}}, {"max", {"Max", "Maxs"}}, {"min", {"Min", "Mins"}},
    {"and", {"tile::bitwise_and"}}, {"or", {"tile::bitwise_or"}}, {"not", {"tile::bitwise_not"}},
    {"shl", {nullptr, "ShiftLeft"}}, {"shr", {nullptr, "ShiftRight"}},
    {"exp", {"Exp"}}, {"ln", {"Ln"}}, {"abs", {"Abs"}}, {"sqrt", {"Sqrt"}}, {"rsqrt", {"Rsqrt"}},
    {"reciprocal", {"Reciprocal"}}, {"relu", {"Relu"}}, {"cast", {"Cast"}}, {"mul_add", {"MulAddDst"}},
    {"fill", {nullptr, "tile::fill"}}, {"axpy", {nullptr, "Axpy"}}, {"leaky_relu", {nullptr, "LeakyRelu"}}};
// clang-format on
constexpr std::array kRoundModes = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
constexpr std::array kCompareModes = {"LT", "GT", "EQ", "LE", "GE", "NE"};

}  // namespace

int64_t BufferLowering::number(const Op& op, int64_t least, int64_t most) const {
  if (op.numbers.size() != 1 || op.numbers[0] < least || op.numbers[0] > most)
    throw refusal(fmt::format("malformed tile IR: `{}` takes a number from {} to {}", op.text, least, most),
                  {}, FindingKind::BadParameter);
  return op.numbers[0];
}

void BufferLowering::instruction(const Op& op) {
  if (op.text == "fill" && scope_of(op.operands[kTarget]) == Scope::L0C &&
      constant_of(op.operands[kSource]) == 0)
    return clear_sum(as_matrix(part_of(op.operands[kTarget])));
  std::vector<Part> parts;
  for (Value* operand : op.operands)
    if (is_region(operand) && parts.emplace_back(part_of(operand)).scope != Scope::UB)
      throw refusal(fmt::format("`{}` works in UB, and cannot reach {}", op.text, describe(parts.back())),
                    "copy the data to UB first", FindingKind::BadParameter);
  const bool keeps_some =
      op.text == "axpy" || op.text == "mul_add" || op.text == "gather_mask" || op.text == "compare";
  const auto is_target = [&](const Part& part) { return part.buffers == parts[0].buffers; };
  if (!keeps_some && std::ranges::count_if(parts, is_target) == 1) renew(op.operands[kTarget], Pipe::V, op);

  if (kLaneByLane.contains(op.text)) return elementwise(op, parts);
  if (op.text == "broadcast") return broadcast(parts[0], parts[1], number(op, 0, 1));
  if (op.text == "sum" || op.text == "amax" || op.text == "amin") return reduce(op, parts[0], parts[1]);
  rearrange(op, parts);
}

void BufferLowering::elementwise(const Op& op, const std::vector<Part>& parts) {
  const Part& target = parts[0];
  const bool mixes_types = op.text == "cast" || op.text == "axpy" || op.text == "mul_add";
  for (const Part& part : parts)
    if (part.lanes() != target.lanes() || (part.element != target.element && !mixes_types))
      throw refusal(fmt::format("`{}` cannot make {} from {}", op.text, describe(target), describe(part)),
                    "give its operands the same type and the same number of elements",
                    FindingKind::BadParameter);
  if (op.text == "div" && !Type{target.element}.is_float())
    throw refusal("the vector unit does not divide integers", "convert them to floats first");
  const bool has_scalar = parts.size() < op.operands.size();
  const Functions& functions = kLaneByLane.at(op.text);
  std::vector<Code> rest;
  if (op.text == "cast") rest.push_back(fmt::format("RoundMode::CAST_{}", kRoundModes.at(number(op, 0, 6))));
  if (has_scalar) {
    const Code scalar = bare(values_.scalar(op.operands.back()));
    const bool stays_wide = std::string_view(functions.with_scalar).starts_with("tile::");
    rest.push_back(stays_wide ? scalar : fmt::format("tile::narrow<{}>({})", parts.back().type(), scalar));
  }
  const auto call = [&](const std::vector<Part>& runs, const Code& lanes) {
    std::vector<Code> arguments;
    for (const Part& run : runs) arguments.push_back(op.text == "fill" ? run.start() : run.typed_start());
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    const bool may_be_empty = !std::ranges::all_of(target.axes, &Axis::is_whole);
    emit(Pipe::V,
         fmt::format("{}{}({}, {});", may_be_empty ? fmt::format("if ({} > 0) ", lanes) : "",
                     has_scalar ? functions.with_scalar : functions.on_regions, join(arguments), bare(lanes)),
         {runs.begin() + 1, runs.end()}, runs[0]);
  };
  if (std::ranges::all_of(parts, &Part::is_run)) return call(parts, target.run_length());

  // Otherwise row by row, in the shape of an operand that has gaps.
  const Shape shape = std::ranges::find_if_not(parts, &Part::is_run)->shape();
  std::vector<Part> shaped;
  for (const Part& part : parts) {
    shaped.push_back(part.shape() != shape && part.is_run() ? part.reshaped(shape) : part);
    if (shaped.back().shape() != shape)
      throw refusal(fmt::format("`{}` cannot pair the rows of {} with those of its other operands", op.text,
                                describe(part)),
                    {}, FindingKind::BadParameter);
  }
  const bool updates = op.text == "axpy" || op.text == "mul_add";
  for (size_t index = 1; index < shaped.size(); ++index) shaped[index] = with_aligned_rows(shaped[index]);
  into_aligned_rows(shaped[0], [&](const Part& result) {
    if (updates && result.base != shaped[0].base) move(result, shaped[0]);
    for_each_outer(result.axes, 1, [&](const Index& index) {
      std::vector<Part> rows{result.at(index)};
      for (size_t source = 1; source < shaped.size(); ++source) rows.push_back(shaped[source].at(index));
      call(rows, result.axes.back().count);
    });
  });
}

BufferLowering::Part BufferLowering::with_aligned_rows(const Part& part) {
  if (part.has_aligned_rows()) return part;
  const Part padded = padded_like(part, "aligned");
  move(padded, part);
  return padded;
}

void BufferLowering::into_aligned_rows(const Part& target, const std::function<void(const Part&)>& compute) {
  if (target.has_aligned_rows()) return compute(target);
  const Part padded = padded_like(target, "aligned");
  compute(padded);
  move(target, padded);
}

// `axis` is the one that the source lacks.
void BufferLowering::broadcast(const Part& target, const Part& source, int64_t axis) {
  const int64_t kept = source.lanes();
  Part plane = target;
  if (plane.axes.size() == 1) {
    const bool is_row = axis == 1 ? kept == 1 : kept > 1;
    plane.axes.insert(plane.axes.begin() + (is_row ? 0 : 1),
                      Axis::whole(1, is_row ? round_up(plane.lanes(), 32) : 1));
  }
  if (plane.axes.size() != 2 || source.axes.size() != 1 || plane.axes[1 - axis].extent != kept ||
      source.element != target.element)
    throw refusal(
        fmt::format("{} cannot be broadcast along axis {} to {}", describe(source), axis, describe(target)),
        {}, FindingKind::BadParameter);
  if (target.lanes() == kept) return move(target, source);
  if (target.bytes() != 2 && target.bytes() != 4) {
    Part stretched = source;
    stretched.axes.insert(stretched.axes.begin() + axis, Axis::whole(plane.axes[axis].extent, 0));
    return move(plane, stretched);
  }
  Part line = with_aligned_rows(source);
  into_aligned_rows(plane, [&](const Part& result) {
    if (axis == 1) {
      const Part blocks = padded_like(line.reshaped({round_up(kept, 8), 32 / line.bytes()}), "blocks");
      emit(Pipe::V, fmt::format("tile::spread_lanes({}, {}, {});", blocks.start(), line.start(), kept),
           {line}, blocks);
      line = blocks;
    }
    emit(Pipe::V,
         fmt::format("tile::stretch_rows({}, {}, {}, {}, {}, {});", result.start(), line.start(),
                     result.axes[0].count, result.axes[1].count, result.axes[0].stride, axis == 1),
         {line}, result);
  });
}

void BufferLowering::reduce(const Op& op, const Part& target, const Part& source) {
  const std::string_view kind = op.text == "sum" ? "Sum" : op.text == "amax" ? "Max" : "Min";
  const int64_t axis = source.axes.size() == 1 ? 1 : number(op, 0, 1);
  if (source.axes.size() == 1 && target.lanes() == source.lanes()) return move(target, source);
  Part plane = source;
  if (plane.axes.size() == 1)
    plane.axes.insert(plane.axes.begin(), Axis::whole(1, round_up(plane.lanes(), 32)));
  if (plane.axes.size() != 2 || target.axes.size() != 1 || target.lanes() != plane.axes[1 - axis].extent ||
      target.element != source.element)
    throw refusal(
        fmt::format("{} cannot be reduced along axis {} to {}", describe(source), axis, describe(target)), {},
        FindingKind::BadParameter);
  if (source.element != Element::F16 && source.element != Element::F32 &&
      (axis == 1 || source.element != Element::I32))
    throw refusal(fmt::format("the vector unit cannot reduce {}", describe(source)),
                  "convert it to float32 first");
  plane = with_aligned_rows(plane);
  const Code sizes =
      fmt::format("{}, {}, {}", plane.axes[0].count, plane.axes[1].count, plane.axes[0].stride);
  if (axis == 0)
    return into_aligned_rows(target, [&](const Part& result) {
      emit(Pipe::V,
           fmt::format("tile::combine_rows<tile::{}>({}, {}, {});", kind, result.start(), plane.start(),
                       sizes),
           {plane}, result);
    });

  // Each row is first folded to one repeat's worth of lanes.
  const int64_t repeat = 256 / source.bytes(), rows = plane.axes[0].extent;
  const Part scratch =
      padded_like(target.reshaped({plane.axes[1].extent > repeat ? rows * repeat : 1}), "partial");
  const auto compute = [&](const Part& result) {
    emit(Pipe::V,
         fmt::format("tile::fold_rows<tile::{}>({}, {}, {}, {});", kind, result.start(), plane.start(),
                     scratch.start(), sizes),
         {plane}, result)
        .writes.push_back(scratch.buffers[0]);
  };
  if (target.is_run())
    compute(target);
  else
    into_aligned_rows(target, compute);
}

// The operations in which a lane's place in the run matters.
void BufferLowering::rearrange(const Op& op, const std::vector<Part>& parts) {
  std::vector<Code> arguments;
  for (const Part& part : parts) {
    if (!part.is_run())
      throw refusal(fmt::format("`{}` needs consecutive elements, and {} has gaps", op.text, describe(part)),
                    "copy the region to a buffer of its own", FindingKind::Layout);
    arguments.push_back(part.typed_start());
  }
  if (parts.size() < op.operands.size()) arguments.push_back(bare(values_.scalar(op.operands.back())));
  const Part& target = parts[0];
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) throw refusal(fmt::format("`{}` {}", op.text, what), {}, FindingKind::BadParameter);
  };
  const auto call = [&](std::string_view function, const Code& rest) -> Statement& {
    return emit(Pipe::V, fmt::format("tile::{}({}, {});", function, join(arguments), rest),
                {parts.begin() + 1, parts.end()}, target);
  };
  if (op.text == "iota") {
    call("count_up", target.run_length());
  } else if (op.text == "compare") {
    require(target.lanes() * target.bytes() * 8 >= parts[1].lanes(),
            "needs a bit of its target for each element");
    // Comparisons take whole repeats, so a shorter operand is read from a longer copy.
    const int64_t lanes = round_up(parts[1].lanes(), 256 / parts[1].bytes());
    std::vector<Part> sources(parts.begin() + 1, parts.end());
    for (size_t index = 0; index < sources.size() && lanes != parts[1].lanes(); ++index) {
      const Part longer = padded_like(sources[index].reshaped({lanes}), "longer");
      emit(Pipe::V, fmt::format("tile::fill({}, 0, {});", longer.start(), lanes), {}, longer);
      move(longer.reshaped({parts[1].lanes()}), sources[index].reshaped({parts[1].lanes()}));
      arguments[index + 1] = (sources[index] = longer).typed_start();
    }
    arguments[0] = fmt::format("tile::view<uint8_t>({})", arguments[0]);
    emit(Pipe::V,
         fmt::format("tile::{}({}, CMPMODE::{}, {});", sources.size() == 2 ? "compare" : "compare_with",
                     join(arguments), kCompareModes.at(number(op, 0, 5)), lanes),
         sources, target);
  } else if (op.text == "select") {
    require(target.bytes() == 2 || target.bytes() == 4, "takes elements of 16 or 32 bits");
    arguments[1] = fmt::format("tile::view<uint8_t>({})", arguments[1]);
    if (parts.size() == 3)
      arguments.back() = fmt::format("tile::narrow<{}>({})", target.type(), arguments.back());
    call(parts.size() == 3 ? "select_or" : "select", target.run_length());
  } else if (op.text == "gather") {
    require(parts[2].element == Element::I32, "takes offsets of 32 bits");
    call("gather", smaller(target.run_length(), parts[2].run_length()));
  } else if (op.text == "gather_mask") {
    if (parts.size() == 2) arguments.push_back(fmt::format("uint8_t({})", number(op, 1, 7)));
    call("compress", parts[1].run_length());
  } else {
    require(std::ranges::all_of(parts, [](const Part& part) { return part.element == Element::F32; }),
            "takes float32");
    if (op.text == "sort") {
      const int64_t lanes = round_up(parts[1].lanes(), 32);
      const Part scratch = padded_like(target.reshaped({4 * lanes + 64}), "sorting");
      call("sort", fmt::format("{}, {}, {}", scratch.start(), lanes, std::min(target.lanes(), 2 * lanes)))
          .writes.push_back(scratch.buffers[0]);
      return;
    }
    std::vector<Code> lengths;
    for (size_t index = 1; index < parts.size(); ++index)
      lengths.push_back(std::to_string(parts[index].lanes() / 2));
    arguments.resize(5, arguments.back());
    call("merge", join(lengths));
  }
}

}  // namespace jumar::compiler
