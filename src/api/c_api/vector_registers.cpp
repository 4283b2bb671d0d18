// What the C API's pages ask of the vector unit's registers.
#include "api/vector/request.h"
#include "jumar/abi/c_api.h"

namespace jumar::abi::c_api {

using api::vector::LeftBehind;
using machine::Core;

void check_mask(uint64_t high, uint64_t low) {
  const bool counts = Core::current().registers<machine::Modes>().mask_counts;
  // All ones is how programs reset the mask, whatever the mode.
  if (counts && high != 0 && ~(high & low) != 0)
    vector::warn("asc_set_vector_mask", "needs a `mask1` of 0 in Counter mode");
  if (!counts && (high | low) == 0)
    vector::warn("asc_set_vector_mask", "needs a mask with at least one bit set");
}

void require_compare_mask(const char* api) {
  Core& core = Core::current();
  // A cube core skips the vector calls of a MIX kernel.
  if (core.kind() != CoreKind::Cube && !core.block_state<LeftBehind>().has_compare_mask)
    vector::warn(api, "reads the compare mask, which no comparison or `asc_set_cmp_mask` has set");
}

void require_extreme(const char* api, bool is_maximum) {
  const auto& left = Core::current().block_state<LeftBehind>();
  if (left.producers[index_of(vector::Result::Extreme)] && left.extreme_is_maximum != is_maximum)
    vector::warn(api, is_maximum ? "reads the result of a minimum" : "reads the result of a maximum");
}

}  // namespace jumar::abi::c_api
