// What device code calls when a subscript is outside its array: clang's -fsanitize=array-bounds plants the
// test, and the rewriter adds those that it leaves out.
#include <cstdint>

#include "jumar/abi/locals.h"
#include "machine/core.h"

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

// The array may be on the core's stack, so the access must not happen.
[[noreturn]] static void refuse_index(const std::string& index, const std::string& array) {
  Core& core = Core::current();
  core.error(FindingKind::OutOfBounds, "the index {} is outside an array of {}", index, array)
      .note("the launch ends here");
  core.abort_launch();
}

}  // namespace jumar::machine

void jumar::abi::index_past_end(size_t length) {
  machine::refuse_index(std::to_string(length), fmt::format("{} elements", length));
}

extern "C" [[noreturn]] JUMAR_ENTRY void jumar_hook_out_of_bounds_abort(
    const jumar::machine::Subscript* subscript, uint64_t index) {
  using namespace jumar;
  const unsigned bits = 1U << (subscript->index->info >> 1), spare = bits < 64 ? 64 - bits : 0;
  const bool is_signed = (subscript->index->info & 1) != 0;
  const std::string value = bits > 64   ? "of 128 bits"
                            : is_signed ? std::to_string(static_cast<int64_t>(index << spare) >> spare)
                                        : std::to_string(index);
  machine::refuse_index(value, fmt::format("type {}", static_cast<const char*>(subscript->array->name)));
}
