// Arithmetic on registers. It shares its kernels with the API on LocalTensor, so both give the same bits.
#include <cmath>

#include "api/registers/function.h"
#include "isa/vector/arithmetic.h"
#include "numeric/convert.h"

namespace jumar::abi::vector::reg {
namespace {

using isa::vector::Input;
using isa::vector::Inputs;

bool reads_destination(Operation operation) {
  return operation == Operation::MulAddDst || operation == Operation::MulDstAdd;
}

bool has_type(Operation operation, DataType type) {
  using enum Operation;
  const bool real = type == DataType::Half || type == DataType::Float;
  switch (operation) {
    case Copy:
    case Not:
    case And:
    case Or: return true;
    case Exp:
    case ExpSub:
    case Ln:
    case Sqrt:
    case LeakyRelu: return real;
    case ShiftLeft:
    case ShiftRight:
    case MulHigh: return numeric::is_integer(type);
    default:
      if (numeric::is_complex(type))
        return operation == Add || operation == Sub || operation == Mul || operation == Div;
      return real || type == DataType::BFloat16 || (type >= DataType::Int8 && type <= DataType::UInt64);
  }
}

uint64_t code_at(const Input& input, uint32_t lane) {
  return numeric::load(input.type, input.data, input.uniform ? 0 : lane);
}

// And, Or and Not take floats too, as bits.
void combine_bits(Arithmetic form, Bytes& result, const Inputs& inputs, uint32_t width) {
  const Bytes scalar = inputs[1].uniform ? filled(code_at(inputs[1], 0), width) : Bytes{};
  const auto* a = static_cast<const uint8_t*>(inputs[0].data);
  const auto* b =
      inputs[1].data && !inputs[1].uniform ? static_cast<const uint8_t*>(inputs[1].data) : scalar.data();
  const auto each = [&](auto combine) {
    for (uint32_t i = 0; i < kBytes; ++i) result[i] = combine(a[i], b[i]);
  };
  if (form.operation == Operation::Not) return each([](uint8_t x, uint8_t) { return ~x; });
  if (form.operation == Operation::And) return each(std::bit_and<>());
  form.variant == Variant::Exclusive ? each(std::bit_xor<>()) : each(std::bit_or<>());
}

// The register unit rounds a float multiply-add once.
void fuse(Operation operation, Bytes& result, const Inputs& inputs) {
  const auto at = [](const Input& input, uint32_t lane) {
    return static_cast<const float*>(input.data)[input.uniform ? 0 : lane];
  };
  const bool adds_destination = operation == Operation::MulAddDst;
  const Input &factor = inputs[adds_destination ? 1 : 2], &addend = inputs[adds_destination ? 2 : 1];
  for (uint32_t i = 0; i < kBytes / 4; ++i)
    set_lane(result.data(), 4, i,
             std::bit_cast<uint32_t>(std::fma(at(inputs[0], i), at(factor, i), at(addend, i))));
}

// The single-instruction division takes subnormal operands for zeros.
Input without_subnormals(Input input, Bytes& scratch) {
  const uint32_t width = numeric::bytes_of(input.type);
  const uint64_t sign = uint64_t{1} << (8 * width - 1), exponent = width == 2 ? 0x7c00 : 0x7f800000;
  with_width(width, [&](auto lane) {
    using Lane = std::conditional_t<lane == 2, uint16_t, uint32_t>;
    for (uint32_t i = 0; i < kBytes / lane; ++i) {
      const Lane code = lane_of(static_cast<const uint8_t*>(input.data), lane, i);
      set_lane(scratch.data(), lane, i, code & Lane(exponent) ? code : code & Lane(sign));
    }
  });
  return {scratch.data(), input.type};
}

DataType unsigned_of_width(uint32_t width) {
  using enum DataType;
  return width == 1 ? UInt8 : width == 2 ? UInt16 : width == 4 ? UInt32 : UInt64;
}

void evaluate(const Step& step, Arithmetic form, Bytes& result, Inputs inputs, uint32_t width) {
  const Operation operation = form.operation;
  if (operation == Operation::And || operation == Operation::Or || operation == Operation::Not)
    return combine_bits(form, result, inputs, width);
  // The manual says that the sign bit stays, but the vendor's kernels unpack 4-bit floats by shifting into
  // it.
  if (operation == Operation::ShiftLeft) form.type = inputs[0].type = unsigned_of_width(width);
  if (reads_destination(operation) && form.type == DataType::Float) return fuse(operation, result, inputs);

  Conversion conversion = step.control().register_arithmetic(form.type);
  conversion.rounding = api::rounding_of(form.rounding);
  if (form.variant != Variant::None) {
    for (uint32_t i = 0; i < kBytes / width; ++i) {
      const double value = numeric::decode(form.type, code_at(inputs[0], i));
      const double logarithm = form.variant == Variant::Base2 ? std::log2(value) : std::log10(value);
      set_lane(result.data(), width, i, numeric::encode(form.type, logarithm, conversion));
    }
    return;
  }
  Bytes dividend, divisor;
  const bool flushes =
      !form.keeps_subnormals && (form.type == DataType::Half || form.type == DataType::Float);
  if (flushes && operation == Operation::Div)
    inputs = {without_subnormals(inputs[0], dividend), without_subnormals(inputs[1], divisor)};
  isa::vector::evaluate({operation, form.type, conversion, flushes ? api::smallest_normal(form.type) : 0},
                        result.data(), inputs, kBytes / width);
}

// How long an operation holds its port, against a float addition. The first two figures are documented
// rates; the third is from the published time of the routine that divides 64-bit integers.
uint32_t issue_slots(Arithmetic form) {
  using enum Operation;
  const Operation operation = form.operation;
  if (operation != Exp && operation != ExpSub && operation != Ln && operation != Sqrt && operation != Div)
    return 1;
  return bits_of(form.type) == 16 ? 8 : bits_of(form.type) == 32 ? 4 : 440;
}

void apply(Step& step, Arithmetic form, Register& dst, const Mask& mask, const Register* a, const Register* b,
           const uint64_t* scalar) {
  if (!has_type(form.operation, form.type))
    step.core().not_on_this_chip(fmt::format("this register operation on {}", form.type));
  for (uint32_t slot = issue_slots(form); slot > 0; --slot) step.count_compute(form.type);
  const uint32_t width = numeric::bytes_of(form.type);
  // Four-bit types are copied in pairs.
  if (bits_of(form.type) == 4) form.type = DataType::UInt8;

  isa::Value value{.map = {.grain = static_cast<uint8_t>(width)}};
  Inputs inputs;
  const std::array<const Register*, 3> sources = {a, b, reads_destination(form.operation) ? &dst : nullptr};
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!sources[i]) continue;
    const Source source = step.read(*sources[i]);
    inputs[i] = {source.bytes, form.type};
    value.sources[i] = source.value;
  }
  if (scalar) {
    inputs[a ? 1 : 0] = {scalar, form.type, true};
    value.sources[a ? 1 : 0] = step.scalar_operand();
  }

  Bytes result;
  evaluate(step, form, result, inputs, width);
  step.write(dst, result, value, step.read(mask, width), form.merging);
}

}  // namespace

void compute(Arithmetic form, Register& dst, const Mask& mask, const Register& a, const Register* b) {
  Step step;
  apply(step, form, dst, mask, &a, b, nullptr);
}

void compute_scalar(Arithmetic form, Register& dst, const Mask& mask, const Register* a, uint64_t scalar) {
  Step step;
  apply(step, form, dst, mask, a, nullptr, &scalar);
}

void add_with_carry(Mask& carry, Register& dst, const Register& a, const Register& b, const Mask* carry_in,
                    bool subtract, const Mask& mask) {
  Step step;
  step.count_compute(DataType::UInt32);
  const Source x = step.read(a), y = step.read(b);
  const MaskSource active = step.read(mask, 4), in = carry_in ? step.read(*carry_in) : MaskSource{};
  Bytes result;
  Bits out;
  for (uint32_t i = 0; i < kBytes / 4; ++i) {
    // Subtraction adds the complement, so its carry means that nothing was borrowed.
    const uint64_t sum = lane_of(x.bytes, 4, i) + (lane_of(y.bytes, 4, i) ^ (subtract ? UINT32_MAX : 0)) +
                         (carry_in ? in.bits[4 * i] : subtract);
    set_lane(result.data(), 4, i, sum);
    out.set(4 * i, sum >> 32 && active.bits[4 * i]);
  }
  step.write(dst, result, {.sources = {x.value, y.value, in.value}, .map = {.grain = 4}}, active, false);
  step.write(carry, out, step.value_of(dst.tag));
}

void sequence(Register& dst, DataType type, uint64_t lowest, bool descending) {
  Step step;
  step.count_compute(type);
  const uint32_t width = numeric::bytes_of(type), lanes = kBytes / width;
  Bytes result;
  for (uint32_t i = 0; i < lanes; ++i) {
    const uint64_t code =
        numeric::is_float(type) ? numeric::encode(type, numeric::decode(type, lowest) + i) : lowest + i;
    set_lane(result.data(), width, descending ? lanes - 1 - i : i, code);
  }
  step.write(dst, result, step.scalar_operand());
}

}  // namespace jumar::abi::vector::reg
