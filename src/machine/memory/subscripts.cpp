// What device code calls when a subscript is outside its array: clang's -fsanitize=array-bounds plants the
// test, and src/driver/ir/subscripts.cpp completes it.
#include "machine/core.h"
#include "machine/memory/array_ends.h"

namespace jumar::machine {

// The records that clang makes for UndefinedBehaviorSanitizer.
struct DescribedType {
  uint16_t kind;
  uint16_t info;  // of an integer: whether it is signed, below the logarithm of its bits
  char name[1];   // in quotes, and of any length
};
struct Subscript {
  const char* file;
  uint32_t line, column;
  const DescribedType *array, *index;
};

namespace {

uint64_t bits_of_index(const Subscript& subscript) { return uint64_t{1} << (subscript.index->info >> 1); }

// The array may be on the core's stack, so the access must not happen.
[[noreturn]] void refuse_index(const Subscript& subscript, uint64_t index, diag::Site access = {}) {
  const uint64_t bits = bits_of_index(subscript), spare = bits < 64 ? 64 - bits : 0;
  const bool is_signed = (subscript.index->info & 1) != 0;
  const std::string value = bits > 64   ? "of 128 bits"
                            : is_signed ? std::to_string(static_cast<int64_t>(index << spare) >> spare)
                                        : std::to_string(index);
  Core& core = Core::current();
  core.error(FindingKind::OutOfBounds, "the index {} is outside an array of type {}", value,
             static_cast<const char*>(subscript.array->name))
      .label({access, "the element is used here"})
      .note("the launch ends here");
  core.abort_launch();
}

}  // namespace

extern "C" {

[[noreturn]] JUMAR_ENTRY void jumar_hook_out_of_bounds_abort(const Subscript* subscript, uint64_t index) {
  refuse_index(*subscript, index);
}

// The index is not less than the length, and the kernel asks for the address alone. Returns that.
JUMAR_ENTRY void* jumar_hook_end_of_array(const Subscript* subscript, uint64_t index, bool equals_length,
                                          std::byte* address, size_t element_bytes) {
  if (!equals_length) refuse_index(*subscript, index);
  if (bits_of_index(*subscript) > 64) return address;
  const auto [pointer, access] = follow_end(Core::current(), {address, index * element_bytes, element_bytes});
  if (access) refuse_index(*subscript, index, access);
  return pointer;
}
}

}  // namespace jumar::machine
