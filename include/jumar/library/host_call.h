// Checks the arguments of the library's host functions.
#pragma once

#include "jumar/abi/host.h"
#include "jumar/abi/scratch.h"
#include "jumar/library/tilings.h"
#include "jumar/operator/graph.h"

namespace jumar::host_tiling {

// Sets of element sizes: each size is its own bit.
inline constexpr uint32_t kFloatSizes = 2 | 4, kAnySize = 1 | 2 | 4 | 8;

inline uint32_t extent(const ge::Shape& shape, size_t axis) {
  return static_cast<uint32_t>(shape.GetDim(axis));
}
// Counts from the last axis; one that the shape lacks is 1.
inline uint32_t extent_from_end(const ge::Shape& shape, size_t back) {
  return back < shape.GetDimNum() ? extent(shape, shape.GetDimNum() - 1 - back) : 1;
}

inline uint32_t size_of(ge::DataType type) {
  const int size = ge::GetSizeByDataType(type);
  return size > ge::kDataTypeSizeBitOffset ? 1 : size < 0 ? 0 : size;
}

inline DataType type_of(ge::DataType type) {
  constexpr std::pair<ge::DataType, DataType> kTypes[] = {
      {ge::DT_BOOL, DataType::Bool},           {ge::DT_INT4, DataType::Int4},
      {ge::DT_INT8, DataType::Int8},           {ge::DT_UINT8, DataType::UInt8},
      {ge::DT_INT16, DataType::Int16},         {ge::DT_UINT16, DataType::UInt16},
      {ge::DT_INT32, DataType::Int32},         {ge::DT_UINT32, DataType::UInt32},
      {ge::DT_INT64, DataType::Int64},         {ge::DT_UINT64, DataType::UInt64},
      {ge::DT_FLOAT16, DataType::Half},        {ge::DT_BF16, DataType::BFloat16},
      {ge::DT_FLOAT, DataType::Float},         {ge::DT_HIFLOAT8, DataType::HiFloat8},
      {ge::DT_FLOAT8_E5M2, DataType::Fp8E5M2}, {ge::DT_FLOAT8_E4M3FN, DataType::Fp8E4M3},
      {ge::DT_FLOAT4_E2M1, DataType::Fp4E2M1}, {ge::DT_FLOAT4_E1M2, DataType::Fp4E1M2}};
  for (const auto& [code, known] : kTypes)
    if (code == type) return known;
  return DataType::Opaque;
}

// Bytes of scratch space.
struct Range {
  uint32_t most = 0, least = 0;

  void give(uint32_t& maxValue, uint32_t& minValue) const {
    maxValue = most;
    minValue = least;
  }
};
inline Range for_elements(const ge::Shape& shape, uint32_t size = 4) {
  return {abi::scratch::most(shape.GetShapeSize() * divide_up(size, 4U)), abi::scratch::least(1)};
}
inline Range for_rows(int64_t elements, int64_t row_length) {
  return {abi::scratch::most(elements), abi::scratch::least(row_length)};
}
inline Range for_rows(const ge::Shape& shape) {
  return for_rows(shape.GetShapeSize(), extent_from_end(shape, 0));
}

// One call. A function that returns whether it succeeded may be asked in order to find out, so its refusal is
// no finding. Any other has no way to say so, and what it leaves would be used.
class Call {
 public:
  explicit Call(const char* api, bool may_refuse = false) : api_(api), may_refuse_(may_refuse) {}

  explicit operator bool() const { return valid_; }

  // For a rule whose breach leaves the answer usable.
  Call& expect(bool holds, const char* rule) {
    if (valid_ && !holds) abi::report_on_host(Severity::Warning, "`%s` needs %s", api_, rule);
    return *this;
  }
  Call& reuse_of_floats(bool reuses_source, uint32_t size) {
    return expect(!reuses_source || size == 4, "float for `isReuseSource`");
  }
  Call& size_for(const char* routine, uint32_t size) {
    return require(abi::routine_takes_size(routine, size), "a type size that its routine has on this chip");
  }
  Call& type_for(const char* routine, ge::DataType type) {
    return require(abi::routine_takes(routine, type_of(type)), "a type that its routine has on this chip");
  }
  Call& newer_library(bool asked, const char* otherwise) {
    return require(!asked || abi::host_chip_has_newer_library(), otherwise);
  }
  Call& require(bool holds, const char* rule) {
    if (fails(holds)) abi::report_on_host(Severity::Error, "`%s` needs %s", api_, rule);
    return *this;
  }
  Call& shape(const ge::Shape& shape, size_t least_rank = 1, size_t most_rank = SIZE_MAX) {
    const size_t rank = shape.GetDimNum();
    if (fails(rank >= least_rank && rank <= most_rank))
      abi::report_on_host(Severity::Error, "`%s` cannot take a shape of %zu axes; it needs %s %zu", api_,
                          rank, rank < least_rank ? "at least" : "at most",
                          rank < least_rank ? least_rank : most_rank);
    for (size_t axis = 0; axis < rank; ++axis) length(shape.GetDim(axis));
    return *this;
  }
  // An empty tensor is often tiled and then skipped.
  Call& length(int64_t count) {
    if (fails(count > 0))
      abi::report_on_host(count == 0 ? Severity::Warning : Severity::Error,
                          "`%s` is given an axis of length %lld", api_, static_cast<long long>(count));
    return *this;
  }
  Call& type_size(uint32_t size, uint32_t sizes = kFloatSizes) {
    if (fails((size & sizes) != 0 && (size & (size - 1)) == 0))
      abi::report_on_host(Severity::Error, "`%s` is given a type size of %u bytes, which its routine lacks",
                          api_, size);
    return *this;
  }
  Call& room(uint64_t bytes, const Range& range) {
    if (fails(bytes >= range.least))
      abi::report_on_host(Severity::Error, "`%s` is given %llu bytes of scratch space, but the least is %u",
                          api_, static_cast<unsigned long long>(bytes), range.least);
    return *this;
  }
  Call& whole_blocks(uint64_t elements, uint32_t size) {
    return require(elements * size % 32 == 0, "a last axis that is a multiple of 32 bytes");
  }
  Call& basic_block(bool claimed, int64_t rows, int64_t columns) {
    return require(!claimed || abi::scratch::is_basic_block(rows, columns),
                   "a multiple of 8 rows, and of 64 columns below 2048, for `isBasicBlock`");
  }

  bool give(const Range& range, uint32_t& maxValue, uint32_t& minValue) const {
    range.give(maxValue, minValue);
    return valid_;
  }
  // The most is a float for each element.
  void give_factors(bool needs_scratch, uint32_t size, uint32_t& tensors, uint32_t& extra_bytes) const {
    tensors = needs_scratch && size != 0 ? divide_up(4U, size) : 0;
    extra_bytes = 0;
  }

 private:
  // Only a call's first fault is reported.
  bool fails(bool holds) {
    const bool reports = valid_ && !holds && !may_refuse_;
    valid_ = valid_ && holds;
    return reports;
  }

  const char* api_;
  bool may_refuse_, valid_ = true;
};

inline constexpr bool kMayRefuse = true;

}  // namespace jumar::host_tiling
