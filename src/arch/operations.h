// What a chip offers of one operation: an entry under [operations] in its file.
#pragma once

#include "arch/soc.h"

namespace jumar::arch {

// A bit for each DataType.
using TypeSet = uint32_t;

template <class... Enums>
constexpr uint32_t set_of(Enums... values) {
  return ((uint32_t{1} << static_cast<unsigned>(values)) | ...);
}

inline constexpr size_t kTypeCount = index_of(DataType::Complex64) + 1;

// In the order of AscendC::RoundMode.
inline constexpr std::array<std::string_view, 8> kRoundModes = {"none",  "rint",  "floor", "ceil",
                                                                "round", "trunc", "odd",   "hybrid"};

// Types that go together, such as "half, half -> float" or "float -> int32_t: rint floor".
struct Signature {
  TypeSet first = 0, second = 0, result = 0;
  uint32_t modes = 0;  // a bit for each of kRoundModes
};

struct Range {
  int64_t low = INT64_MIN, high = INT64_MAX;
};

struct Operation {
  // The rounding modes in which it gives `result` from such sources; 0 if it does not.
  uint32_t modes(DataType result, DataType first, DataType second) const;
  uint32_t modes(DataType result, DataType source) const { return modes(result, source, source); }
  bool gives(DataType result, DataType first, DataType second) const { return modes(result, first, second); }
  bool gives(DataType result, DataType source) const { return modes(result, source); }

  bool has_form(Key form) const { return forms.find(form); }
  // A parameter that the entry does not name is not restricted.
  Range range(Key parameter) const {
    const Range* found = ranges.find(parameter);
    return found ? *found : Range{};
  }
  uint32_t alignment(Key operand) const {
    const uint32_t* found = alignments.find(operand);
    return found ? *found : 1;
  }

  std::string name;                      // with its group, such as "vector.Add"; empty if the chip lacks it
  TypeSet types = 0;                     // in every form
  TypeSet count_types = 0;               // only in the form that takes a count
  TypeSet tolerated_types = 0;           // not in the manual, but used by published kernels that work
  std::vector<std::string> unlisted_on;  // families of chips for which the manual does not list it
  std::vector<Signature> signatures;
  KeyMap<std::string> forms;
  KeyMap<Range> ranges;
  KeyMap<uint32_t> alignments;  // in bytes
};

// The entry of a routine of the high-level library, which has the routine's own name.
const Operation& routine_entry(const Architecture& chip, std::string_view routine);

// As in "half, float".
std::string names_of(TypeSet types);

}  // namespace jumar::arch
