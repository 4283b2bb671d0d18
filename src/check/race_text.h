// The words and labels that all race findings share.
#pragma once

#include "machine/core.h"

namespace jumar::check {

inline constexpr std::string_view kOrderBlocksFix =
    "give each block its own bytes, or make both accesses atomic; or call `asc_threadfence()` after the "
    "first, "
    "then raise a flag, and wait for that flag before the second";

std::string actor(const machine::PastAccess& access);

// `where` places the first access: " on another core".
std::string race_headline(const machine::PastAccess& first, const machine::PastAccess& second, Space space,
                          std::string_view where);

// `first` and `second` are the accesses of the dependence, in the order in which they are to be told.
void label_race(diag::FindingDraft& draft, const machine::Launch& launch,
                const machine::Dependence& dependence, const machine::PastAccess& first,
                const machine::PastAccess& second);

inline constexpr std::string_view kEqualValuesNote =
    "both stored the same values in this run, so it only wastes work";

}  // namespace jumar::check
