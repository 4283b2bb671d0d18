// The rules that the manual's pages of many routines share.
#include <cstring>

#include "diag/leniencies.h"
#include "jumar/abi/scratch.h"
#include "library/vector/routine.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {

void break_rule(const char* api, const char* rule, Severity severity) {
  machine::Core& core = machine::Core::current();
  if (core.kind() == CoreKind::Cube) return;
  core.findings().add(FindingKind::BadParameter, severity, {rule, core.site(), {}}, core.name(),
                      "`{}` needs {}", api, rule);
}

}  // namespace jumar::abi::vector

namespace jumar::library {
namespace {

std::optional<float> first_outside(const View& view, const Extents& extents, const Domain& domain) {
  const int64_t piece = view.strip_columns != 0 ? view.strip_columns : 256;
  std::array<float, 256> values{};
  for (int64_t row = 0; row < extents.rows; ++row) {
    for (int64_t column = 0; column < extents.columns; column += piece) {
      const auto count = static_cast<size_t>(std::min(piece, extents.columns - column));
      numeric::convert(DataType::Float, values.data(), view.type, view.at(row, column).place.data(), count);
      const auto some = std::span(values).first(count);
      if (const auto found = std::ranges::find_if(some, domain.excludes); found != some.end()) return *found;
    }
  }
  return std::nullopt;
}

// Looks at the values once, when the pipe reaches it.
class DomainCheck final : public isa::Instruction {
 public:
  DomainCheck(const char* api, machine::Core& core, const View& view, const Extents& extents,
              const Domain& domain)
      : Instruction(api, Opcode::VectorFunction, Pipe::V),
        core_(core),
        site_(core.site()),
        view_(view),
        extents_(extents),
        domain_(domain) {}

  void execute() const override {}
  void locate() override {
    if (!std::ranges::all_of(footprint, &isa::Access::in_bounds)) return;
    if (const std::optional<float> value = first_outside(view_, extents_, domain_))
      core_.findings()
          .add(FindingKind::BadParameter, domain_.severity, {domain_.rule, site_, {}}, core_.name(),
               "`{}` needs {}, but its `{}` holds {}", name, domain_.rule, view_.name, *value)
          .note("a chip's result for such a value is not valid, and may differ from Jumar's");
  }

 private:
  machine::Core& core_;
  diag::Site site_;
  View view_;
  Extents extents_;
  Domain domain_;
};

uint64_t elements_of(const isa::Access& access) { return access.region.bytes() / access.element_bytes; }

}  // namespace

void Routine::require_type(DataType type) const {
  if (request_)
    api::require_type(request_.core(), call_.api, arch::routine_entry(request_.chip(), call_.api), type);
}

void Routine::require_types(DataType result, DataType source) const {
  if (request_)
    api::require_types(request_.core(), call_.api, arch::routine_entry(request_.chip(), call_.api), result,
                       source);
}

bool Routine::require(bool holds, const char* rule, Severity severity) {
  if (!holds) abi::vector::break_rule(call_.api, rule, severity);
  return holds;
}

void Routine::require_whole_blocks(const char* what, int64_t elements, DataType type, Severity severity) {
  if (elements % block_lanes(type) != 0)
    request_.core().report(FindingKind::BadParameter, severity,
                           "{} of `{}` is {} elements of {}, which is not a multiple of 32 bytes", what,
                           call_.api, elements, type);
}

void Routine::require_v2(bool asked, const char* what) {
  if (asked && request_ && !request_.has("library_v2"))
    request_.core().not_on_this_chip(fmt::format("`{}` {}", call_.api, what));
}

// A tiling may cut the rows so that all its pieces but the last are basic blocks.
void Routine::check_basic_block(int64_t rows, int64_t columns) {
  if (invocation_.basic_block && require(abi::scratch::is_basic_block(0, columns),
                                         "a multiple of 64 columns, below 2048, for `isBasicBlock`"))
    require(abi::scratch::is_basic_block(rows, 0), "a multiple of 8 rows for `isBasicBlock`",
            Severity::Warning);
}

void Routine::check_domain(const View& view, const Extents& extents, const Domain& domain) {
  if (!request_ || !view.is_vector() || extents.rows * extents.columns == 0) return;
  DomainCheck check(call_.api, request_.core(), view, extents, domain);
  for (const isa::Access& access : footprint_)
    if (access.operand == view.name && access.reads()) check.footprint.push_back(access);
  request_.issue(std::move(check));
  barrier();
}

void Routine::check_overlaps(std::initializer_list<OperandPair> may_share) {
  if (!request_) return;
  for (const isa::Access& result : footprint_) {
    for (const isa::Access& source : footprint_) {
      if (!result.writes() || source.writes() || !result.region.overlaps(source.region)) continue;
      const bool in_place = result.place.address == source.place.address;
      const bool shares = std::ranges::any_of(may_share, [&](const OperandPair& pair) {
        return pair.first == result.operand && pair.second == source.operand;
      });
      if (!in_place || !shares) report_overlap(result, source);
    }
  }
}

void Routine::keep_apart(const View& result, const View& source) {
  for (const isa::Access& written : footprint_)
    for (const isa::Access& read : footprint_)
      if (written.operand == result.name && read.operand == source.name &&
          written.region.overlaps(read.region))
        report_overlap(written, read);
}

// A routine goes through its elements in order, so only a result that runs ahead of its source spoils it.
void Routine::report_overlap(const isa::Access& result, const isa::Access& source) {
  const bool runs_ahead =
      elements_of(result) == elements_of(source) &&
      (result.region.low() > source.region.low() || result.region.high() > source.region.high());
  machine::Core& core = request_.core();
  diag::FindingDraft draft =
      runs_ahead ? core.error(FindingKind::Overlap,
                              "`{}` writes its `{}` over a part of its `{}` that it has yet to read",
                              call_.api, result.operand, source.operand)
                 : core.report(FindingKind::Overlap, diag::severity_of(diag::Leniency::RoutineInPlace),
                               "the `{1}` of `{0}` overlaps its `{2}`, which the manual rules out", call_.api,
                               result.operand, source.operand)
                       .note(diag::note_on(diag::Leniency::RoutineInPlace));
  draft.fix("give the result a buffer of its own");
}

}  // namespace jumar::library
