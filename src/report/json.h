// The report as JSON. docs/reports.md describes the keys.
#pragma once

#include <filesystem>

#include "report/report.h"

namespace jumar::report {

// A part is read by another process of the same run: it has absolute paths and all that merging needs.
// A part and a page also have the timelines.
enum class JsonForm : uint8_t { Final, Part, Page };

std::string to_json(const Report& report, JsonForm form);

// Both throw InputError. Relative paths are taken from the working directory.
Report from_json(std::string_view text, const std::string& origin);
Report read_report(const std::filesystem::path& file);

std::string to_sarif(const Report& report);

// In quotes, with its escapes.
std::string json_string(std::string_view text);

std::string_view jumar_version();

}  // namespace jumar::report
