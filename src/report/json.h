// The report as JSON. docs/reports.md describes the keys.
#pragma once

#include <filesystem>

#include "report/report.h"

namespace jumar::report {

// A part is read by another process of the same run: it has absolute paths and all that merging needs.
enum class JsonForm : uint8_t { Final, Part };

std::string to_json(const Report& report, JsonForm form);

// Both throw InputError. Relative paths are taken from the working directory.
Report from_json(std::string_view text, const std::string& origin);
Report read_report(const std::filesystem::path& file);

std::string to_sarif(const Report& report);

std::string_view jumar_version();

}  // namespace jumar::report
