#include "machine/memory/defined_bytes.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <new>

namespace jumar::machine {
namespace {

constexpr uint64_t kAll = ~uint64_t{0};

// A word at the edge of a range may hold bits of another thread's range.
uint64_t load(const uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }

void assign_bits(uint64_t& word, uint64_t mask, bool defined) {
  const std::atomic_ref shared(word);
  if ((load(word) & mask) == (defined ? mask : 0)) return;
  if (defined) {
    shared.fetch_or(mask, std::memory_order_relaxed);
  } else {
    shared.fetch_and(~mask, std::memory_order_relaxed);
  }
}

}  // namespace

DefinedBytes::DefinedBytes(uintptr_t begin, uintptr_t end)
    : begin_(begin),
      end_(end),
      prefix_end_(begin),
      words_(static_cast<uint64_t*>(std::calloc((end - begin) / 64 + 1, 8))) {
  if (!words_) throw std::bad_alloc();
}

void DefinedBytes::define(uintptr_t begin, uintptr_t end) {
  uintptr_t prefix = defined_prefix();
  if (end <= prefix) return;
  assign(begin, end, true);
  if (begin <= prefix) std::atomic_ref(prefix_end_).compare_exchange_strong(prefix, std::min(end, end_));
}

void DefinedBytes::undefine(uintptr_t begin, uintptr_t end) {
  if (begin >= end) return;
  uintptr_t prefix = defined_prefix();
  while (begin < prefix && !std::atomic_ref(prefix_end_).compare_exchange_weak(prefix, begin)) {
  }
  assign(begin, end, false);
}

void DefinedBytes::assign(uintptr_t begin, uintptr_t end, bool defined) {
  begin = std::max(begin, begin_);
  end = std::min(end, end_);
  if (begin >= end) return;
  const size_t first = begin - begin_, last = end - begin_ - 1;
  const uint64_t head = kAll << first % 64, tail = kAll >> (63 - last % 64);
  if (first / 64 == last / 64) return assign_bits(words_[first / 64], head & tail, defined);
  assign_bits(words_[first / 64], head, defined);
  std::memset(&words_[first / 64 + 1], defined ? 0xFF : 0, (last / 64 - first / 64 - 1) * 8);
  assign_bits(words_[last / 64], tail, defined);
}

void DefinedBytes::copy_from(uintptr_t to, const DefinedBytes& source, uintptr_t from, size_t bytes) {
  for (uintptr_t at = from, end = from + bytes; at < end;) {
    const uintptr_t gap = source.first_undefined(at, end), next = source.first_defined(gap, end);
    define(at - from + to, gap - from + to);
    undefine(gap - from + to, next - from + to);
    at = next;
  }
}

uintptr_t DefinedBytes::first_undefined(uintptr_t begin, uintptr_t end) const {
  return std::min(end, end_) <= defined_prefix() ? end : find(begin, end, false);
}

uintptr_t DefinedBytes::first_defined(uintptr_t begin, uintptr_t end) const { return find(begin, end, true); }

uintptr_t DefinedBytes::find(uintptr_t begin, uintptr_t end, bool defined) const {
  const uintptr_t from = std::max(begin, begin_), to = std::min(end, end_);
  if (from >= to) return end;
  const uint64_t unwanted = defined ? 0 : kAll;
  const size_t last = (to - begin_ - 1) / 64;
  size_t index = (from - begin_) / 64;
  uint64_t hits = (load(words_[index]) ^ unwanted) & kAll << (from - begin_) % 64;
  // Eight words at a time, which the compiler turns into vector code.
  for (uint64_t any = hits; any == 0 && index + 8 < last;) {
    for (size_t ahead = 1; ahead <= 8; ++ahead) any |= words_[index + ahead] ^ unwanted;
    if (any == 0) index += 8;
  }
  while (hits == 0 && index < last) hits = load(words_[++index]) ^ unwanted;
  const uintptr_t found = begin_ + index * 64 + std::countr_zero(hits);
  return found < to ? found : end;
}

}  // namespace jumar::machine
