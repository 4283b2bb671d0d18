// Under `jumar run`, each process leaves its part of the report in one folder.
//
// A part is costly, so it is saved only after a new fault and at the end. The launches in between go into a
// journal beside it, which tells of them if the process is killed.
#pragma once

#include <filesystem>

#include "report/report.h"

namespace jumar::report {

// Readies an empty folder for parts. Throws InputError.
void expect_parts(const std::filesystem::path& folder);

// A name in `folder` for this process's part. Names sort by the time that they were asked for.
std::filesystem::path new_part_path(const std::filesystem::path& folder);

// Fails if the run is over. If the part cannot be written, it also says why, and marks
// the folder's report as incomplete.
bool save_part(const std::filesystem::path& path, const Report& part);

// Merges every *.json and journal in `folder`, in the order of their names. A part needs only the contract's
// keys.
Report collect(const std::filesystem::path& folder);

}  // namespace jumar::report
