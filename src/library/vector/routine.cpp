#include "library/vector/routine.h"

#include <cstring>
#include <numeric>

#include "isa/vector/arithmetic.h"
#include "jumar/abi/buffers.h"

namespace jumar::library {
namespace {

using isa::AccessKind;

constexpr int64_t kStripColumns = 16;

class Recipe final : public isa::vector::VectorInstruction {
 public:
  Recipe(const char* api, DataType type, uint64_t repeats, isa::Footprint accesses,
         const isa::Region& scratch, std::function<void()> recipe)
      : VectorInstruction(api, type, repeats), scratch_(scratch), recipe_(std::move(recipe)) {
    footprint = std::move(accesses);
  }

  void execute() const override {
    recipe_();
    // NaN in every float type, so that a tensor that shares these bytes is plainly spoilt.
    if (!scratch_.empty()) std::memset(reinterpret_cast<void*>(scratch_.low()), 0xff, scratch_.bytes());
  }

 private:
  isa::Region scratch_;
  std::function<void()> recipe_;
};

}  // namespace

// Calls visit(offset into the row's codes, memory, bytes).
template <class Visit>
void Matrix::for_each_piece(int64_t row, Visit&& visit) const {
  const isa::vector::Layout& layout = source_.layout;
  if (fractal_rows_ == 0)
    return visit(0, layout.place.data() + layout.bytes(row * extents_.pitch), layout.bytes(columns()));
  for (int64_t column = 0; column < columns(); column += kStripColumns)
    visit(layout.bytes(column),
          layout.place.data() + layout.bytes(column * fractal_rows_ + row * kStripColumns),
          layout.bytes(std::min(kStripColumns, columns() - column)));
}

std::vector<std::byte> Matrix::codes(int64_t row) const {
  std::vector<std::byte> result(source_.layout.bytes(columns()));
  if (source_.is_vector())
    for_each_piece(row, [&](uint64_t offset, const std::byte* memory, uint64_t bytes) {
      std::copy_n(memory, bytes, result.data() + offset);
    });
  else
    isa::vector::fill(result.data(), result.size(), source_.uniform_value(), source_.layout.bytes(1));
  return result;
}

void Matrix::set_codes(int64_t row, const std::byte* codes) const {
  if (*this)
    for_each_piece(row, [&](uint64_t offset, std::byte* memory, uint64_t bytes) {
      std::copy_n(codes + offset, bytes, memory);
    });
}

void Matrix::write(int64_t row, const Row& values) const {
  if (!*this || values.size() == 0) return;
  std::vector<std::byte> result(source_.layout.bytes(columns()));
  numeric::narrow(type(), &values[0], result.data(), values.size(), conversion_);
  set_codes(row, result.data());
}

void Matrix::write(int64_t row, const std::valarray<Integer>& values) const {
  std::vector<std::byte> result(source_.layout.bytes(columns()));
  for (size_t i = 0; *this && i < values.size(); ++i)
    numeric::store(type(), result.data(), i, numeric::encode_integer(type(), values[i]));
  set_codes(row, result.data());
}

Routine::Routine(const Invocation& invocation)
    : invocation_(invocation), call_{invocation.api}, request_(call_) {}

Matrix Routine::matrix(const char* name, const Argument& argument, const Extents& extents,
                       int64_t fractal_rows, AccessKind kind) {
  Matrix result;
  if (!request_.in_range("number of rows", extents.rows, 0, INT32_MAX) ||
      !request_.in_range("row length", extents.columns, 0, extents.rows > 1 ? extents.pitch : INT32_MAX))
    return result;
  result.source_ = request_.source(name, argument, 0);
  result.extents_ = extents;
  result.fractal_rows_ = fractal_rows;
  if (argument.form == Form::Absent || argument.form == Form::Scalar) return result;

  const isa::vector::Layout& layout = result.source_.layout;
  const auto cover = [&](int64_t first, int64_t length, isa::Stride strips, int64_t pitch) {
    const isa::Region region(
        layout.place.address + layout.bytes(first), layout.bytes(length),
        {strips, {static_cast<uint64_t>(extents.rows), static_cast<int64_t>(layout.bytes(pitch))}});
    const auto size = static_cast<uint16_t>(layout.bytes(1));
    if (!region.empty())
      footprint_.push_back(
          {name, kind, layout.place, region, size, extents.columns == 1 ? size : layout.alignment});
  };
  if (argument.form == Form::Element) {
    footprint_.push_back({name, kind, layout.place, {layout.place.address, layout.bytes(1)}, 1, 1});
  } else if (fractal_rows == 0) {
    cover(0, extents.columns, {}, extents.pitch);
  } else {
    const int64_t whole = extents.columns / kStripColumns, strip = fractal_rows * kStripColumns;
    cover(0, kStripColumns, {static_cast<uint64_t>(whole), static_cast<int64_t>(layout.bytes(strip))},
          kStripColumns);
    cover(whole * strip, extents.columns % kStripColumns, {}, kStripColumns);
  }
  if (const uint64_t bytes = layout.bytes(extents.rows * extents.columns); bytes > largest_) {
    largest_ = bytes;
    type_ = argument.type;
  }
  return result;
}

Matrix Routine::input(const char* name, const Argument& argument, const Extents& extents,
                      int64_t fractal_rows) {
  return matrix(name, argument, extents, fractal_rows, AccessKind::Read);
}

Matrix Routine::output(const char* name, const Argument& argument, const Extents& extents,
                       int64_t fractal_rows) {
  Matrix result = matrix(name, argument, extents, fractal_rows, AccessKind::Write);
  result.conversion_ = request_.conversion(argument.type, true);
  return result;
}

Matrix Routine::output(const char* name, const Argument& argument, const Extents& extents,
                       Conversion conversion) {
  Matrix result = output(name, argument, extents);
  result.conversion_ = conversion;
  return result;
}

void Routine::use_scratch(uint64_t bytes) {
  const bool given = invocation_.scratch.form != Form::Absent;
  if (request_.arch() == Arch::Dav3510 || (!given && abi::current_pipe() == nullptr)) return;
  abi::Operand buffer = invocation_.scratch.tensor;
  if (!given) {
    const abi::Buffer stack = abi::unreserved(Space::UB);
    buffer = {stack.offset, stack.bytes, stack.id, Space::UB};
    if (stack.bytes == 0)
      request_.core()
          .error(FindingKind::Capacity, "`{}` needs scratch space, but the TPipe has given out all of UB",
                 call_.api)
          .fix("leave some of UB free, or pass a sharedTmpBuffer");
  }
  const isa::Place place = request_.place("sharedTmpBuffer", buffer);
  const isa::Region region(place.address, std::min(bytes, buffer.length));
  for (const isa::Access& access : footprint_) {
    if (!access.region.overlaps(region)) continue;
    if (given)
      request_.core()
          .warning(FindingKind::Overlap, "the `sharedTmpBuffer` of `{}` overlaps its `{}`", call_.api,
                   access.operand)
          .note("on a chip the intermediate results may overwrite it")
          .fix("give the scratch space a buffer of its own");
    return;
  }
  scratch_ = region;
  if (!region.empty()) footprint_.push_back({"sharedTmpBuffer", AccessKind::Write, place, region});
}

void Routine::run(unsigned passes, std::function<void()> recipe) {
  request_.lanes(isa::vector::kRepeatBytes);  // like any call that takes a count, it resets the mask
  request_.issue(Recipe(call_.api, type_, passes * divide_up(largest_, isa::vector::kRepeatBytes),
                        std::move(footprint_), scratch_, std::move(recipe)));
  if (request_.arch() != Arch::Dav3510) request_.core().order(Pipe::V, Pipe::V);
}

Row exponential(const Row& values) {
  Row result(values.size());
  if (values.size() > 0)
    isa::vector::evaluate({abi::vector::Operation::Exp, DataType::Float}, &result[0],
                          {isa::vector::Input{&values[0], DataType::Float}}, values.size());
  return result;
}

float total(const Row& values) {
  return static_cast<float>(std::accumulate(std::begin(values), std::end(values), 0.0));
}

}  // namespace jumar::library
