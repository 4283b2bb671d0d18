// Gemm. Operands in L1 are staged through L0, and if both are, in steps along K.
#include <algorithm>
#include <numeric>

#include "compiler/buffers/lowering.h"

namespace jumar::compiler {
namespace {

// The outermost loop whose first iteration is the only one in which `clear` holds, as in `k == 0`.
const Op* first_clearing(const Op& gemm, const Uses& uses) {
  Value* clear = gemm.operands[kClear];
  if (constant_of(clear) == 1) return &gemm;
  const Op *test = clear->made_by(Opcode::Eq), *loop = uses.parent(&gemm);
  if (test == nullptr || loop == nullptr || loop->opcode != Opcode::For) return nullptr;
  const Values first{loop->regions[0].arguments[0], loop->operands[kLower]};
  return std::ranges::is_permutation(test->operands, first) ? loop : nullptr;
}

}  // namespace

struct BufferLowering::Product {
  const Op& op;
  Part sum;
  std::array<Part, 2> operands;
  std::vector<Part> scales;  // in L1, for each operand if it has them there
  int64_t step = 0;          // along K

  bool is_transposed(size_t side) const { return op.numbers[side] != 0; }
  size_t depth_axis(size_t side) const { return (side == 0) != is_transposed(side) ? 1 : 0; }
  const Axis& depth(size_t side) const { return operands[side].axes[depth_axis(side)]; }
  int64_t outer(size_t side) const { return operands[side].axes[1 - depth_axis(side)].extent; }
  bool is_staged(size_t side) const { return operands[side].scope == Scope::L1; }
  bool is_packed() const { return operands[0].format == "e2m1"; }
  int64_t steps() const { return round_up(depth(0).extent, step) / step; }
  // What a step is a multiple of.
  int64_t unit() const { return scales.empty() ? padded_side(1, operands[0].element) : kScaledDepth; }
};

BufferLowering::Part BufferLowering::scales_for(const Op& gemm, size_t side, const Part& operand) {
  Part scales = as_matrix(part_of(gemm.operands[kScales + side]));
  if (!values_.architecture_.has("mx_scales") || operand.scope != Scope::L1 ||
      !operand.type().starts_with("fp8") || gemm.numbers[side] != static_cast<int64_t>(side) ||
      !operand.axes[1].is_whole())
    throw refusal(
        "a block-scaled product takes whole tiles of 8-bit floats in L1, with rows along K, on dav-3510");
  const Shape wanted{operand.axes[1].extent / kScaledDepth, operand.axes[0].extent};
  if (scales.scope != Scope::L1 || scales.element != Element::I16 || scales.shape() != wanted ||
      operand.axes[1].extent % kScaledDepth != 0)
    throw refusal(
        fmt::format("{} cannot be the scales of {}", describe(scales), describe(operand)),
        fmt::format("give a 16-bit pair of scales in L1 for every {} elements along K", kScaledDepth),
        FindingKind::BadParameter);
  return scales;
}

BufferLowering::Product BufferLowering::checked_product(const Op& gemm) {
  const auto matrix = [&](size_t operand) { return as_matrix(part_of(gemm.operands[operand])); };
  Product product{gemm, matrix(kTarget), {matrix(kLeft), matrix(kRight)}};
  const Part &sum = product.sum, &left = product.operands[0], &right = product.operands[1];
  if (sum.scope != Scope::L0C || sum.shape() != Shape{product.outer(0), product.outer(1)} ||
      product.depth(0).extent != product.depth(1).extent || left.element != right.element ||
      sum.element != (left.type() == "int8_t" ? Element::I32 : Element::F32))
    throw refusal(fmt::format("{} cannot hold the product of {}{} and {}{}", describe(sum), describe(left),
                              product.is_transposed(0) ? ", transposed," : "", describe(right),
                              product.is_transposed(1) ? ", transposed" : ""),
                  "the sum must be in L0C, as float32, or as int32 for int8 operands",
                  FindingKind::BadParameter);
  if (round_up(product.outer(0), 16) != round_up(sum.height, 16))
    throw refusal(fmt::format("a product must fill all {} rows of its matrix in L0C", sum.height), {},
                  FindingKind::Layout);
  for (size_t side = 0; side < 2; ++side)
    if (!product.is_staged(side) && (product.operands[side].scope != (side == 0 ? Scope::L0A : Scope::L0B) ||
                                     product.is_transposed(side)))
      throw refusal("an operand of a product must be in L1, or untransposed in its own L0 buffer", {},
                    FindingKind::BadParameter);
  const bool can_have_scales_in_l0 = !product.is_staged(0) && !product.is_staged(1) &&
                                     left.type().starts_with("fp") && values_.architecture_.has("mx_scales");
  if ((has_word(gemm, "scaled") ? !can_have_scales_in_l0 : product.is_packed()) ||
      product.is_packed() != (right.format == "e2m1"))
    throw refusal(
        "scales in L0 go with two operands in L0 on dav-3510, both 8-bit or both 4-bit floats, "
        "and 4-bit floats need them");
  return product;
}

// Copies `length` of one operand's depth, from `start` on, to a buffer in L0.
BufferLowering::Part BufferLowering::stage_step(const Product& product, size_t side, const Code& start,
                                                const Code& length) {
  const int64_t step = product.step, outer = product.outer(side);
  const bool is_left = side == 0, is_only_step = product.steps() == 1;
  Part slice = product.operands[side];
  Axis& along = slice.axes[product.depth_axis(side)];
  slice.offset = plus(slice.offset, times(start, along.stride));
  slice.divisor = std::gcd(slice.divisor, is_only_step ? 0 : step * along.divisor);
  along.extent = step;

  const Scope scope = is_left ? Scope::L0A : Scope::L0B;
  Buffer* buffer = values_.new_buffer(space_of(scope), is_left ? "left" : "right", stored_type(slice.element),
                                      slice.bytes(), round_up(outer, 16) * round_up(step, product.unit()),
                                      "a step of " + slice.buffers[0]->purpose);
  const int64_t height = is_left ? outer : step, width = is_left ? step : outer;
  const Part staged{.scope = scope,
                    .buffers = {buffer},
                    .base = buffer->name,
                    .element = slice.element,
                    .format = slice.format,
                    .axes = {Axis::whole(height, width), Axis::whole(width, 1)},
                    .height = height,
                    .width = width};
  if (product.scales.empty()) {
    stage_matrix(staged, slice, product.is_transposed(side), length);
    return staged;
  }
  Part pairs = product.scales[side];
  if (!is_only_step) {
    pairs.offset = plus(pairs.offset, fmt::format("{} / {} * {}", start, kScaledDepth, pairs.width));
    pairs.divisor = std::gcd(pairs.divisor, pairs.width);
  }
  emit(Pipe::MTE1,
       fmt::format("tile::stage_scaled<{}>({}, {}, {}, {}, {}, {}, {});", slice.type(), fractals_of(staged),
                   fractals_of(slice), padded_side(slice.height, slice.element), round_up(outer, 16),
                   bare(length), fractals_of(pairs), padded_side(pairs.height, pairs.element)),
       {slice, pairs}, staged);
  return staged;
}

void BufferLowering::multiply_step(const Product& product, const Code& start, const Code& length,
                                   const Code& clears) {
  std::vector<Part> staged;
  std::vector<Code> typed;
  for (size_t side = 0; side < 2; ++side) {
    const Part& part = staged.emplace_back(product.is_staged(side) ? stage_step(product, side, start, length)
                                                                   : product.operands[side]);
    typed.push_back(part.typed(fractals_of(part)));
  }
  const bool is_scaled = !product.scales.empty() || has_word(product.op, "scaled");
  const int64_t m = product.outer(0), n = product.outer(1);
  emit(Pipe::M,
       fmt::format("tile::multiply_{}({}, {}, {}, {}, {}, {});", is_scaled ? "scaled" : "fractals",
                   fractals_of(product.sum), join(typed), m, n,
                   bare(product.is_packed() ? times(length, "2") : length), clears),
       staged, product.sum)
      .follows_own_pipe = values_.architecture_.orders_mmads(m, n);
}

void BufferLowering::multiply(const Op& op) {
  Product product = checked_product(op);
  if (const Op* first = first_clearing(op, values_.uses_)) renew(op.operands[kTarget], Pipe::M, *first);
  const bool is_guarded = has_word(op, "guarded");
  for (const Part& part : {product.sum, product.operands[0], product.operands[1]})
    part.buffers[0]->is_guarded |= is_guarded;
  // Hand-written flags treat any other product as work of the M pipe.
  const auto ends_at_m = [](const auto& entry) { return entry.first.second == Pipe::M; };
  if ((product.is_staged(0) || product.is_staged(1)) && !is_guarded && program_.has_manual_fences &&
      std::ranges::any_of(program_.written_events, ends_at_m))
    written_fence(fence_call(program_, Pipe::M, Pipe::MTE1), Pipe::M, Pipe::MTE1);
  const Code clear = values_.scalar(op.operands[kClear]);
  for (size_t side = 0; side < 2 && op.operands.size() > kScales; ++side)
    product.scales.push_back(scales_for(op, side, product.operands[side]));

  // The longest step that leaves room for two versions in L0A and in L0B.
  const int64_t k = product.depth(0).extent, unit = product.unit(),
                widest = round_up(std::max(product.outer(0), product.outer(1)), 16);
  const int64_t room =
      values_.architecture_.capacity(Space::L0A) / 2 / product.operands[0].bytes() / widest / unit * unit;
  const bool in_steps = product.is_staged(0) && product.is_staged(1);
  product.step = in_steps ? std::min(k, std::max(room, unit)) : k;
  // With Zz, the layout of L0A depends on the depth with which it was filled.
  const Code depth = in_steps || values_.architecture_.has("l0a_nz")
                         ? smaller(product.depth(0).count, product.depth(1).count)
                         : std::to_string(k);
  if (product.steps() == 1) return multiply_step(product, "0", depth, bare(clear));

  const Code start = values_.fresh_name("k"), step = std::to_string(product.step);
  const bool is_even = depth == std::to_string(product.steps() * product.step);
  values_.loop(fmt::format("int32_t {0} = 0; {0} < {1}; {0} += {2}", start, depth, step),
               Statement::Iterations::Dependent, [&] {
                 multiply_step(product, start,
                               is_even ? step : smaller(step, fmt::format("{} - {}", depth, start)),
                               fmt::format("{} && {} == 0", clear, start));
               });
}

// Nothing but Mmad writes to L0C, so this is a product of zeros.
void BufferLowering::clear_sum(const Part& sum) {
  if (sum.shape() != Shape{sum.height, sum.width})
    throw refusal("only whole matrices in L0C can be cleared", {}, FindingKind::Layout);
  const Element element = sum.element == Element::I32 ? Element::I8 : Element::F16;
  const int64_t depth = padded_side(1, element), side = round_up(std::max(sum.height, sum.width), 16);
  const auto zeros = [&](Space space) {
    return values_.new_buffer(space, "zeros", stored_type(element), bytes_of(element), side * depth, "zeros");
  };
  Buffer *source = zeros(Space::L1), *left = zeros(Space::L0A), *right = zeros(Space::L0B);
  values_.emit(Pipe::MTE2, fmt::format("tile::clear_matrix({}, {});", source->name, side * depth), {},
               {source});
  for (Buffer* operand : {left, right})
    values_.emit(Pipe::MTE1,
                 fmt::format("tile::stage<tile::Side::Right, false>({0}, {1}, {2}, {2}, {3});", operand->name,
                             source->name, side, depth),
                 {source}, {operand});
  values_.emit(Pipe::M,
               fmt::format("tile::multiply_fractals({}, {}, {}, {}, {}, {}, true);", fractals_of(sum),
                           left->name, right->name, sum.height, sum.width, depth),
               {left, right}, sum.buffers);
}

}  // namespace jumar::compiler
