// The report as text:
//
//   error[race]: `DataCopy` may read L0C before `Mmad` has finished writing it
//     --> gemm.asc:88:5 (dav-2002, core0)
//      |
//   84 |     Mmad(acc, left, right, shape);
//      |     ---- pipe M writes L0C 0x0..0x4000
//   ...
//   88 |     DataCopy(result, acc, blocks, matrixMode);
//      |     ^^^^^^^^ pipe V reads the same bytes
//      |
//      = note: seen 64 times on 8 cores; showing the first
//   help: make V wait for M
#pragma once

#include "report/source.h"

namespace jumar::report {

enum class Color : uint8_t { Bold = 39, Red = 31, Green = 32, Yellow = 33, Blue = 34, Cyan = 36 };

struct Style {
  bool colored = false;

  // Also makes the text printable.
  std::string paint(Color color, std::string_view text) const;
};

// `when` is the value of --color.
Style style_for(int descriptor, std::string_view when);

std::string place_of(const Position& at);

std::string render_finding(const Finding& finding, const Report& report, Sources& sources, Style style);
std::string render_coverage(const Coverage& coverage, Sources& sources, Style style);
std::string render_rewrites(const std::vector<Rewrite>& rewrites, Style style);
std::string render_summary(const Report& report, int program_status, Style style);

}  // namespace jumar::report
