#include "api/c_api/placement.h"

#include <utility>

#include "jumar/abi/c_api.h"

namespace jumar {
namespace {

using machine::Core;

struct Placements {
  diag::Site by_array, by_offset;
};

void note(Core& core, diag::Site Placements::* way) {
  auto& first = core.block_state<Placements>();
  if (first.*way) return;
  first.*way = core.site();
  if (!first.by_array || !first.by_offset) return;
  core.warning(FindingKind::Overlap,
               "this kernel both declares on-chip arrays and calls `asc_get_phy_buf_addr`")
      .label(
          {way == &Placements::by_array ? first.by_offset : first.by_array, "the other way", {}, core.name()})
      .note("arrays are placed from offset 0 too, so the two can share bytes")
      .fix("use only one of the two ways");
}

}  // namespace

void api::note_placed_array(Core& core) { note(core, &Placements::by_array); }

// The offset does not say which buffer it is for, and L1 is the largest.
void abi::c_api::place_by_offset(uint64_t offset) {
  Core& core = Core::current();
  core.check_range("asc_get_phy_buf_addr", "offset", static_cast<int64_t>(offset), 0,
                   core.architecture().capacity(Space::L1));
  note(core, &Placements::by_offset);
}

}  // namespace jumar
