#include "isa/copy/movement.h"

#include <algorithm>
#include <cstring>

#include "numeric/convert.h"

namespace jumar::isa {
namespace {

template <class T>
T combined(abi::Atomic operation, T held, T arriving) {
  if (operation != abi::Atomic::Add)
    return operation == abi::Atomic::Max ? std::max(held, arriving) : std::min(held, arriving);
  if constexpr (std::is_integral_v<T>)
    __builtin_add_overflow(held, arriving, &held);
  else
    held += arriving;
  return held;
}

template <class T>
void combine(abi::Atomic operation, void* held, const void* arriving, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    T left, right;
    std::memcpy(&left, static_cast<std::byte*>(held) + i * sizeof(T), sizeof(T));
    std::memcpy(&right, static_cast<const std::byte*>(arriving) + i * sizeof(T), sizeof(T));
    left = combined(operation, left, right);
    std::memcpy(static_cast<std::byte*>(held) + i * sizeof(T), &left, sizeof(T));
  }
}

void combine_short_floats(const Store& store, std::byte* dst, const std::byte* src, size_t count) {
  std::array<float, 256> held, arriving;
  for (size_t done = 0; done < count; done += held.size()) {
    const size_t part = std::min(held.size(), count - done);
    numeric::widen(store.type, dst + 2 * done, held.data(), part);
    numeric::widen(store.type, src + 2 * done, arriving.data(), part);
    combine<float>(store.operation, held.data(), arriving.data(), part);
    numeric::narrow(store.type, held.data(), dst + 2 * done, part, store.rounding);
  }
}

}  // namespace

void Store::operator()(std::byte* dst, const std::byte* src, size_t bytes) const {
  if (!atomic()) return void(std::memmove(dst, src, bytes));
  switch (type) {
    case DataType::Int8: return combine<int8_t>(operation, dst, src, bytes);
    case DataType::Int16: return combine<int16_t>(operation, dst, src, bytes / 2);
    case DataType::Int32: return combine<int32_t>(operation, dst, src, bytes / 4);
    case DataType::Float: return combine<float>(operation, dst, src, bytes / 4);
    default: return combine_short_floats(*this, dst, src, bytes / 2);
  }
}

void repeat_element(std::byte* dst, size_t bytes, uint64_t element, size_t element_bytes) {
  size_t done = std::min({bytes, element_bytes, sizeof element});
  std::memcpy(dst, &element, done);
  for (; done < bytes; done *= 2) std::memcpy(dst + done, dst, std::min(done, bytes - done));
}

bool Loops::writes_twice(int64_t run_bytes) const {
  if (size_ == 0 || run_bytes <= 0 || iterations() <= 0) return false;
  Loops moving;
  for (const Loop& loop : all())
    if (loop.dst_step != 0 || loop.src_step != 0) moving.wrap_in({loop.count, 0, std::abs(loop.dst_step)});
  std::ranges::sort(std::span(moving.loops_).first(moving.size_), {}, &Loop::dst_step);
  int64_t extent = run_bytes;
  bool nested = true;
  for (const Loop& loop : moving.all()) {
    if (loop.dst_step < run_bytes) return true;
    nested = nested && loop.dst_step >= extent;
    extent += (loop.count - 1) * loop.dst_step;
  }
  if (nested) return false;
  if (moving.iterations() > extent / run_bytes) return true;
  // The loops interleave, and may still miss each other.
  std::vector<int64_t> starts;
  moving.for_each([&](int64_t to, int64_t) { starts.push_back(to); });
  std::ranges::sort(starts);
  return std::ranges::adjacent_find(starts, [&](int64_t a, int64_t b) { return b - a < run_bytes; }) !=
         starts.end();
}

Movement::Movement(const Endpoints& ends, Opcode what)
    : Instruction(ends.name, what, ends.pipe), ends_(ends) {
  work.type = ends.type;
  modes.atomic = ends.store.operation;
  modes.atomic_type = ends.store.type;
}

void Movement::execute_displaced(int64_t dst_distance, int64_t src_distance) const {
  dst_distance_ = dst_distance;
  src_distance_ = src_distance;
  execute();
  dst_distance_ = src_distance_ = 0;
}

std::span<Access> Movement::reads(int64_t offset, int64_t run_bytes, const Loops& loops) {
  return add_runs("src", AccessKind::Read, ends_.src, offset, run_bytes, loops);
}

std::span<Access> Movement::writes(int64_t offset, int64_t run_bytes, const Loops& loops) {
  const AccessKind kind = ends_.store.atomic() ? AccessKind::Atomic : AccessKind::Write;
  return add_runs("dst", kind, ends_.dst, offset, run_bytes, loops);
}

std::span<Access> Movement::add_runs(const char* operand, AccessKind kind, const Place& place, int64_t offset,
                                     int64_t run_bytes, const Loops& loops) {
  const size_t first = footprint.size();
  if (run_bytes == 0 || loops.iterations() == 0) return {};
  const auto add_region = [&](const Region& region) {
    Access& access = footprint.emplace_back(operand, kind, place, region);
    if (kind != AccessKind::Atomic) return;
    access.element_bytes = numeric::bytes_of(ends_.store.type);
    access.atomic = ends_.store.operation;
  };
  if (loops.all().empty()) {
    add_region(Region(place.address + offset, run_bytes));
    return std::span(footprint).subspan(first);
  }
  const bool is_source = kind == AccessKind::Read;
  std::array<Stride, Region::kMaxStrides> strides;
  const size_t rank = std::min(strides.size(), loops.all().size());
  for (size_t i = 0; i < rank; ++i) {
    const Loop& loop = loops.all()[i];
    strides[i] = {uint64_t(loop.count), is_source ? loop.src_step : loop.dst_step};
  }
  // Loops beyond what one region can hold are unrolled.
  const auto add_one = [&](int64_t dst_offset, int64_t src_offset) {
    const uintptr_t start = place.address + offset + (is_source ? src_offset : dst_offset);
    add_region(Region(start, run_bytes, std::span(strides).first(rank)));
  };
  loops.for_each(add_one, strides.size());
  return std::span(footprint).subspan(first);
}

}  // namespace jumar::isa
