// The modelled times of a report's launches, in each of their forms.
#pragma once

#include <filesystem>

#include "report/terminal.h"

namespace jumar::report {

// The longest launch of each kernel. Empty if nothing was profiled.
std::string render_profiles(const Report& report, Sources& sources, Style style);

// Chrome's trace format, which Perfetto opens. Launches follow one another.
std::string to_chrome_trace(const Report& report);

// One page that needs no network: the timeline, the source, the findings and the buffers.
std::string to_html(const Report& report, Sources& sources);

// The files of the vendor's profiler, and a README.txt that says which columns are modelled.
void write_csv_files(const Report& report, const std::filesystem::path& folder);

struct Comparison {
  std::string text;
  bool slower = false;  // some kernel, or all together, by more than the threshold
};

// Kernels are matched by name, and the launches of each are added up.
Comparison compare(const Report& before, const Report& after, double threshold_percent, Style style);

}  // namespace jumar::report
