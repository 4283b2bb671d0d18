// Programs may permute, repeat and join blocks on purpose, and may compute on padding that they later drop.
// So the rule is the weakest that makes an operand a matrix: fractals in one band must hold the same source
// rows, and fractals at one depth the same source columns. It is applied only to fractals of the matrix that
// the operand starts with, and only as far as that matrix reaches.
#include <algorithm>
#include <optional>

#include "check/factories.h"
#include "check/layout_origins.h"
#include "machine/core.h"
#include "machine/launch.h"

namespace jumar::check {
namespace {

using isa::FractalSteps;
using isa::kFractalRows;
using machine::Core;
using machine::Op;

struct Position {
  int64_t band, column;
};

// One of Mmad's factors, as a grid of fractals.
class Grid {
 public:
  Grid(const Origins& origins, const isa::Mmad::Factor& factor, int64_t bands, int64_t columns)
      : origins_(origins),
        factor_(factor),
        bands_(bands),
        columns_(columns),
        width_(isa::fractal_columns(bits_of(factor.type))) {}

  Space space() const { return factor_.place.space; }
  int64_t width() const { return width_; }
  const FractalOrigin& first() const { return at({0, 0}); }
  const FractalOrigin& at(Position position) const { return at(position, factor_.steps); }

  std::optional<Position> first_misplaced() const {
    const FractalOrigin& anchor = first();
    const int64_t bands = std::min(bands_, divide_up(anchor.across_end - anchor.across, kFractalRows));
    const int64_t columns = std::min(columns_, divide_up(anchor.along_end - anchor.along, width_));
    bool in_order = true;  // so far, which is the usual case
    for (int64_t band = 0; band < bands; ++band)
      for (int64_t column = 0; column < columns; ++column) {
        const FractalOrigin& here = at({band, column});
        if (holds(here, anchor, band * kFractalRows, column * width_) && !here.torn && in_order) continue;
        in_order = false;
        const FractalOrigin &left = at({band, 0}), &top = at({0, column});
        // The same load found something older where more of the matrix should be.
        if (here.load == anchor.load && here.write < anchor.write) return Position{band, column};
        if (!here.same_matrix(anchor)) continue;
        if (here.torn || (left.same_matrix(here) && left.across != here.across) ||
            (top.same_matrix(here) && top.along != here.along))
          return Position{band, column};
      }
    return std::nullopt;
  }

  // Whether Zz in place of Nz, or the reverse, would find the source in order.
  bool fits_other_order() const {
    const FractalSteps other = factor_.steps.band == isa::kFractalBytes ? FractalSteps::by_bands(columns_)
                                                                        : FractalSteps::by_columns(bands_);
    return all(
        [&](Position p) { return holds(at(p, other), first(), p.band * kFractalRows, p.column * width_); });
  }

  // Whether transposing each fractal where it lies would.
  bool fits_transposed() const {
    return width_ == kFractalRows && bands_ * columns_ > 1 && all([&](Position p) {
             return holds(at(p), first(), p.column * kFractalRows, p.band * kFractalRows);
           });
  }

 private:
  const FractalOrigin& at(Position p, FractalSteps steps) const {
    return origins_.fractal(space(), factor_.place.address + p.band * steps.band + p.column * steps.column);
  }
  static bool holds(const FractalOrigin& origin, const FractalOrigin& anchor, int64_t across, int64_t along) {
    return origin.same_matrix(anchor) && origin.across == anchor.across + across &&
           origin.along == anchor.along + along;
  }
  template <class Test>
  bool all(Test test) const {
    for (int64_t band = 0; band < bands_; ++band)
      for (int64_t column = 0; column < columns_; ++column)
        if (!test(Position{band, column})) return false;
    return true;
  }

  const Origins& origins_;
  const isa::Mmad::Factor& factor_;
  int64_t bands_, columns_, width_;
};

std::string source_position(const FractalOrigin& origin, int64_t across, int64_t along) {
  return origin.transposed ? fmt::format("row {}, column {}", along, across)
                           : fmt::format("row {}, column {}", across, along);
}

std::string fix_for(const Grid& grid, const arch::Architecture& chip, bool torn) {
  if (torn)
    return "a transposing load needs the fractals of each square next to each other in L1; check their order "
           "and pitch";
  const bool left = grid.space() == Space::L0A;
  if (grid.fits_transposed() && !(left && grid.fits_other_order()))
    return grid.first().transposed ? "load these fractals without ifTranspose"
                                   : "set ifTranspose in the load";
  if (!grid.fits_other_order())
    return fmt::format(
        "make the load's strides match the {} rows from one column of fractals to the next in L1, "
        "and Mmad's m, n and k match what is loaded",
        grid.first().source.column_cells);
  if (!left) return "Mmad reads L0B as Zn: load all the fractals of one depth, then those of the next";
  return chip.has("l0a_nz")
             ? fmt::format("{} reads L0A as Nz, where earlier chips read Zz: load with LoadData2DParamsV2",
                           chip.id)
             : fmt::format(
                   "{} reads L0A as Zz: load one band of 16 rows at a time, stepping from column to column",
                   chip.id);
}

// The checks of one instruction.
class Inspection {
 public:
  Inspection(const Core& core, const Op& op, const isa::Instruction& instruction, const Origins& origins)
      : core_(core), op_(op), instruction_(instruction), origins_(origins) {}

  void inspect(const isa::Mmad& mmad) {
    const isa::Mmad::Operands& operands = mmad.operands();
    const Grid a(origins_, operands.a, mmad.a_bands(), mmad.a_columns());
    if (operands.gemv)
      inspect_row(a, operands.k);
    else
      inspect_factor(a, "A");
    inspect_factor(Grid(origins_, operands.b, mmad.b_bands(), mmad.b_columns()), "B");
    const Product& held = origins_.product(operands.c.address);
    if (operands.initial == abi::cube::Initial::Accumulator && held.site &&
        held.begin == operands.c.address && held.bands != mmad.a_bands() && held.columns > 1 &&
        mmad.b_bands() > 1)
      report_pitch(Severity::Warning, held, mmad.a_bands() * kFractalRows)
          .fix("give every Mmad of one sum the same m");
  }

  void inspect(const isa::Fixpipe& fixpipe) {
    const abi::cube::Fixpipe& shape = fixpipe.shape();
    const bool keeps_order = shape.layout == abi::cube::Layout::Nz && shape.src_stride == shape.m &&
                             shape.dst_stride == shape.m * kFractalRows;
    if (shape.n <= kFractalRows || keeps_order) return;
    const uintptr_t start = fixpipe.ends().src.address;
    const Product& product = origins_.product(start);
    if (!product.site) return;
    constexpr int64_t kRowBytes = kFractalRows * sizeof(float);
    const int64_t pitch = product.bands * kFractalRows, column = (start - product.begin) / kRowBytes / pitch;
    if (shape.src_stride == pitch || column + 1 >= product.columns) return;
    const WriteId next = origins_.product(start + shape.src_stride * kRowBytes).id;
    if (next < product.id || (next == product.id && shape.src_stride % pitch != 0))
      report_pitch(Severity::Error, product, shape.src_stride).fix(fmt::format("set srcStride to {}", pitch));
  }

  void inspect(const isa::AccumulatorCopy& copy) {
    const abi::Bursts& bursts = copy.shape().bursts;
    const Product& product = origins_.product(copy.ends().src.address);
    if (!product.site || product.columns < 2 || bursts.count < 2 || bursts.src_gap == 0) return;
    // Whole columns, every so many bands and the diagonal are all sensible walks.
    const int64_t step = bursts.length + bursts.src_gap;
    if (step % product.bands != 0 && product.bands % step != 0 && step != product.bands + bursts.length)
      report_pitch(Severity::Warning, product, step * kFractalRows)
          .fix(fmt::format("make blockLen and srcStride add up to {}", product.bands));
  }

 private:
  template <class... Args>
  diag::FindingDraft report(Severity severity, diag::Site cause, fmt::format_string<const Args&...> message,
                            const Args&... args) {
    const fmt::string_view rule = message;
    return core_.findings().add(FindingKind::Layout, severity, {{rule.data(), rule.size()}, op_.site, cause},
                                core_.name(), message, args...);
  }

  diag::FindingDraft report_pitch(Severity severity, const Product& product, int64_t stride) {
    return report(severity, product.site,
                  "`{}` takes the columns of fractals in L0C to be {} rows apart, but they are {}",
                  instruction_.name, stride, product.bands * kFractalRows)
        .here("reads L0C", instruction_.pipe)
        .label({product.site, "laid out here, with m rounded up to 16", Pipe::M, core_.name()});
  }

  void describe(diag::FindingDraft& finding, const FractalOrigin& loaded, const FractalOrigin& anchor) {
    finding.label({loaded.load, "loaded here", Pipe::MTE1, core_.name()})
        .label({anchor.source.site, "laid out in L1 here, as Nz", {}, core_.name()});
  }

  void inspect_row(const Grid& grid, int64_t k) {
    const FractalOrigin& origin = grid.first();
    if (!origin.known() || origin.transposed || origin.source.column_cells == 1 || k <= grid.width() ||
        origin.along + k > origin.along_end)
      return;
    auto finding =
        report(Severity::Error, origin.load,
               "with m = 1 `{}` reads A as a plain row, but L0A holds it in fractals", instruction_.name);
    describe(finding.here("reads A", Pipe::M), origin, origin);
    finding.fix(core_.has("optional_gemv") ? "set disableGemv"
                                           : "set m to 16, or copy the row to L1 unchanged");
  }

  void inspect_factor(const Grid& grid, const char* name) {
    const FractalOrigin& anchor = grid.first();
    if (!anchor.known()) return;
    const std::optional<Position> wrong = grid.first_misplaced();
    // A single line of fractals might also be a source that was packed for this very load.
    if (!wrong && !grid.fits_transposed()) return;
    const FractalOrigin& found = wrong ? grid.at(*wrong) : anchor;
    auto finding = report(wrong ? Severity::Error : Severity::Warning, found.load,
                          "`{}` reads {} from {} in another layout than it was loaded in", instruction_.name,
                          name, grid.space());
    if (!finding) return;
    describe(finding.here(fmt::format("reads {}", name), Pipe::M), found, anchor);
    if (wrong && !found.torn)
      finding.note(fmt::format("where Mmad expects the source's {}, it finds {}",
                               source_position(anchor, anchor.across + wrong->band * kFractalRows,
                                               anchor.along + wrong->column * grid.width()),
                               found.same_matrix(anchor) ? source_position(found, found.across, found.along)
                                                         : "bytes that the copy did not write"));
    finding.fix(fix_for(grid, core_.architecture(), found.torn));
  }

  const Core& core_;
  const Op& op_;
  const isa::Instruction& instruction_;
  const Origins& origins_;
};

bool concerns_cube(const isa::Access& access) {
  return access.place.space >= Space::L1 && access.place.space <= Space::L0C;
}

// A failing dynamic_cast compares names, so the opcode is asked first.
template <class I>
const I* as(const isa::Instruction& instruction, std::initializer_list<Opcode> opcodes) {
  return std::ranges::count(opcodes, instruction.opcode) != 0 ? dynamic_cast<const I*>(&instruction)
                                                              : nullptr;
}

class LayoutCheck final : public machine::Observer {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_launch_begin(const machine::Launch& launch) override { groups_.resize(launch.group_count()); }

  void on_execute(const Core& core, const Op& op, const isa::Instruction& instruction) override {
    const isa::Footprint& footprint = instruction.footprint;
    if (std::ranges::none_of(footprint, concerns_cube)) return;
    std::optional<Origins>& origins = groups_[core.group()];
    if (!origins) origins.emplace(core);
    if (!std::ranges::all_of(footprint, &isa::Access::in_bounds)) return origins->erase(instruction);
    using enum Opcode;
    Inspection inspection(core, op, instruction, *origins);
    if (const auto* mmad = as<isa::Mmad>(instruction, {Mmad})) {
      inspection.inspect(*mmad);
      origins->record(*mmad, op.site);
    } else if (const auto* load = as<isa::FractalLoad>(instruction, {Load2D, LoadTransposed, Load3D})) {
      origins->record(*load, op.site);
    } else if (const auto* copy = as<isa::NdToNzCopy>(instruction, {ConvertingCopy})) {
      origins->record(*copy, op.site);
    } else if (const auto* fixpipe = as<isa::Fixpipe>(instruction, {Fixpipe})) {
      inspection.inspect(*fixpipe);
      origins->record(*fixpipe, op.site);
    } else {
      if (const auto* sums = as<isa::AccumulatorCopy>(instruction, {Copy})) inspection.inspect(*sums);
      origins->erase(instruction);
    }
  }

 private:
  std::vector<std::optional<Origins>> groups_;
};

}  // namespace

std::unique_ptr<machine::Observer> make_layout_check() { return std::make_unique<LayoutCheck>(); }

}  // namespace jumar::check
