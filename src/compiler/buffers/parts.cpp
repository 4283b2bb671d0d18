// Buffers, and regions as C++ expressions.
#include <algorithm>
#include <cctype>
#include <numeric>

#include "compiler/buffers/lowering.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kBlockBytes = 32;

bool is_literal(const std::string& code) {
  return std::ranges::all_of(code, [](unsigned char letter) { return std::isdigit(letter) != 0; });
}

// The rows and the columns of a buffer's matrices.
std::pair<int64_t, int64_t> matrix_shape(const Type& type) {
  return {type.rank() > 1 ? type.shape[type.rank() - 2] : 1, type.shape.back()};
}

}  // namespace

void BufferLowering::allocate(const Op& op) {
  const Type& type = op.type();
  const Scope scope = scope_of(op.result());
  const std::string element = stored_type(type.element);
  const int64_t bytes = bytes_of(type.element);
  if (scope == Scope::Scalar) {
    const Code& name = values_.scalars_[op.result()] = values_.fresh_name(op.result()->name);
    values_.emit(Pipe::S, fmt::format("{} {}[{}] = {{}};", scalar_type({type.element}), name, type.count()));
    return;
  }
  const auto [height, width] = matrix_shape(type);
  const int64_t lanes = holds_matrices(scope)
                            ? type.count() / (height * width) * padded_side(height, type.element) *
                                  padded_side(width, type.element)
                            : type.count();
  Buffer& buffer = *(buffers_[op.result()] = values_.new_buffer(
                         space_of(scope), op.result()->name, element, bytes, lanes,
                         fmt::format("`{}`, {}", op.result()->name, to_string(type.with(type.element)))));
  buffer.bytes = round_up(lanes * bytes, kBlockBytes);
  if (scope == Scope::Workspace) {
    const int64_t address = op.numbers.size() > kAddress ? op.numbers[kAddress] : 0;
    buffer.address = -address - buffer.bytes;  // clear of the arrays' numbers
    program_.workspace_bytes = std::max(program_.workspace_bytes, address + buffer.bytes);
    values_.emit(Pipe::S, fmt::format("auto* const {} = reinterpret_cast<__gm__ {}*>(group_workspace + {});",
                                      buffer.name, element, address));
    return;
  }
  buffer.is_declared = true;
  buffer.is_fixed = op.numbers.size() > kAddress;
  if (buffer.is_fixed) buffer.address = op.numbers[kAddress];
  buffer.may_double =
      !op.numbers.empty() && op.numbers[kVersions] > 1 && !buffer.is_fixed && !program_.has_manual_fences;
}

BufferLowering::Code BufferLowering::count_of(Value* count, int64_t extent) {
  const Interval range = values_.ranges_.of(count);
  if (range.low >= extent || range.low == range.high)
    return std::to_string(std::clamp<int64_t>(range.low, 0, extent));
  return fmt::format("tile::lanes_of({}, {})", bare(values_.scalar(count)), extent);
}

BufferLowering::Part BufferLowering::part_of(Value* region) {
  Value* base = base_of(region);
  const Type& type = region->type;
  Part part{.scope = scope_of(region), .element = type.element};
  if (buffers_.contains(base)) {
    part.buffers = {buffers_[base]};
    part.base = buffers_[base]->name;
    std::tie(part.height, part.width) = matrix_shape(base->type);
  } else {
    part.base = values_.scalar(base);
    if (part.scope == Scope::Global) part.buffers = values_.arrays(base);
    for (Buffer* array : part.buffers) array->is_declared = true;
  }
  if (type.element != base->type.element) {
    if (part.scope == Scope::Scalar) throw refusal("a variable cannot be viewed as another type");
    part.base = fmt::format(
        fmt::runtime(is_global(part.scope) ? "reinterpret_cast<__gm__ {}*>({})" : "tile::view<{}>({})"),
        stored_type(type.element), part.base);
  }
  if (region == base) return part.reshaped(type.shape);

  const Op& op = *region->op;
  const auto code_of = [&](Value* value) {
    const std::optional<int64_t> word = constant_of(value);
    return word ? std::to_string(*word) : values_.scalar(value);
  };
  part.format = op.text;
  part.offset = code_of(offset_in(op));
  part.divisor = values_.ranges_.divisor_of(offset_in(op));
  Code exists = "1";
  for (int axis = 0; axis < type.rank(); ++axis) {
    const Code count = count_of(count_in(op, axis), type.shape[axis]);
    if (type.shape[axis] == 1)
      exists = times(exists, count);
    else
      part.axes.push_back({type.shape[axis], count, code_of(stride_in(op, axis)),
                           values_.ranges_.divisor_of(stride_in(op, axis))});
  }
  if (part.axes.empty()) part.axes.push_back(Axis::whole(1, 1));
  part.axes[0].count = times(exists, part.axes[0].count);
  return part;
}

BufferLowering::Part BufferLowering::whole_tile(const Tile& tile, const Type& type) const {
  Part part =
      Part{.scope = Scope::UB, .buffers = {tile.buffer}, .base = tile.code, .element = type.element}.reshaped(
          type.shape);
  int64_t stride = values_.layout_of(type).pitch;
  for (size_t axis = part.axes.size() - 1; axis-- > 0; stride *= part.axes[axis].extent)
    part.axes[axis] = Axis::whole(part.axes[axis].extent, stride);
  return part;
}

// A new buffer in UB with the same axes and counts, whose rows are padded to whole blocks.
BufferLowering::Part BufferLowering::padded_like(const Part& part, std::string_view hint) {
  Part padded{.scope = Scope::UB, .element = part.element, .format = part.format, .axes = part.axes};
  int64_t stride = 1;
  for (auto axis = padded.axes.rbegin(); axis != padded.axes.rend(); ++axis) {
    axis->stride = std::to_string(axis->divisor = stride);
    stride = round_up(stride * axis->extent, kBlockBytes / part.bytes());
  }
  padded.buffers = {values_.new_buffer(Space::UB, hint, stored_type(part.element), part.bytes(), stride,
                                       fmt::format("room for {}", describe(part)))};
  padded.base = padded.buffers[0]->name;
  return padded;
}

BufferLowering::Code BufferLowering::smaller(const Code& left, const Code& right) {
  if (is_literal(left) && is_literal(right))
    return std::to_string(std::min(std::stoll(left), std::stoll(right)));
  return left == right ? left : fmt::format("tile::smaller({}, {})", left, right);
}

BufferLowering::Code BufferLowering::times(const Code& left, const Code& right) {
  if (is_literal(left) && is_literal(right)) return std::to_string(std::stoll(left) * std::stoll(right));
  if (left == "1" || right == "0") return right;
  return right == "1" || left == "0" ? left : fmt::format("({} * {})", left, right);
}

std::string BufferLowering::describe(const Part& part) {
  return fmt::format("{} in {}", to_string(Type{part.element, part.shape()}),
                     is_global(part.scope)         ? "global memory"
                     : part.scope == Scope::Scalar ? "variables"
                                                   : name_of(space_of(part.scope)));
}

BufferLowering::Axis BufferLowering::Axis::whole(int64_t extent, int64_t stride) {
  return {extent, std::to_string(extent), std::to_string(stride), stride};
}

std::string BufferLowering::Part::type() const {
  static const std::map<std::string, std::string> kFloats = {
      {"e4m3", "fp8_e4m3fn_t"}, {"e5m2", "fp8_e5m2_t"}, {"e8m0", "fp8_e8m0_t"}, {"e2m1", "fp4x2_e2m1_t"}};
  return kFloats.contains(format) ? kFloats.at(format) : (format.empty() ? "" : "u") + stored_type(element);
}

BufferLowering::Code BufferLowering::Part::start() const {
  if (is_global(scope)) return plus(base, offset);
  return offset == "0" && scope != Scope::Scalar ? base : fmt::format("{}[{}]", base, bare(offset));
}

BufferLowering::Code BufferLowering::Part::typed(const Code& tensor) const {
  return format.empty() ? tensor : fmt::format("tile::view<{}>({})", type(), tensor);
}

Shape BufferLowering::Part::shape() const {
  Shape extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  return extents;
}

int64_t BufferLowering::Part::lanes() const { return Type{element, shape()}.count(); }

bool BufferLowering::Part::is_run() const {
  int64_t stride = 1;
  for (size_t axis = axes.size(); axis-- > 0; stride *= axes[axis].extent)
    if (!axes[axis].steps_by(stride) || (axis > 0 && !axes[axis].is_whole())) return false;
  return true;
}

BufferLowering::Code BufferLowering::Part::run_length() const {
  return times(axes[0].count, std::to_string(lanes() / axes[0].extent));
}

bool BufferLowering::Part::has_aligned_rows() const {
  const auto is_aligned = [&](int64_t elements) { return elements * bytes() % kBlockBytes == 0; };
  return axes.back().steps_by(1) && is_aligned(divisor) &&
         std::all_of(axes.begin(), axes.end() - 1,
                     [&](const Axis& axis) { return is_aligned(axis.divisor); });
}

BufferLowering::Part BufferLowering::Part::at(const Index& outer) const {
  Part inner = *this;
  for (size_t axis = 0; axis < outer.size(); ++axis) {
    const Code position = is_global(scope) ? fmt::format("int64_t({})", outer[axis]) : outer[axis];
    inner.offset = plus(inner.offset, times(position, axes[axis].stride));
    inner.divisor = std::gcd(inner.divisor, axes[axis].divisor);
  }
  inner.axes.erase(inner.axes.begin(), inner.axes.begin() + std::ssize(outer));
  return inner;
}

// Dense, from the same first element on.
BufferLowering::Part BufferLowering::Part::reshaped(const Shape& shape) const {
  Part dense = *this;
  dense.axes.clear();
  int64_t stride = Type{element, shape}.count();
  for (const int64_t extent : shape)
    if (extent > 1) dense.axes.push_back(Axis::whole(extent, stride /= extent));
  if (dense.axes.empty()) dense.axes.push_back(Axis::whole(1, 1));
  return dense;
}

}  // namespace jumar::compiler
