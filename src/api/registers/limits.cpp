#include "api/registers/limits.h"

#include <algorithm>

#include "jumar/abi/registers.h"

namespace jumar::abi::vector::reg {
namespace {

// Counts how many stretches of time overlap.
class Overlaps {
 public:
  explicit Overlaps(size_t length) : changes_(length + 1) {}

  void add(uint32_t begin, uint32_t end) {
    ++changes_[begin];
    --changes_[end];
  }
  int64_t most() const {
    int64_t live = 0, most = 0;
    for (const int32_t change : changes_) most = std::max(most, live += change);
    return most;
  }

 private:
  std::vector<int32_t> changes_;
};

bool gives_mask(Opcode opcode) {
  return opcode == Opcode::Compare || opcode == Opcode::MaskLogic || opcode == Opcode::MaskMove;
}

}  // namespace

void UnalignedRegisters::begin(const void* variable) {
  if (!variable && lives_.empty()) return;
  lives_.push_back({variable, now_, now_});
  ++now_;
}

void UnalignedRegisters::use(const void* variable, bool is_last) {
  const auto life = std::ranges::find(lives_.rbegin(), lives_.rend(), variable, &Life::variable);
  if (life == lives_.rend() || life->has_ended) {
    begin(variable);
    lives_.back().has_ended = is_last;
    return;
  }
  life->last = now_++;
  life->has_ended = is_last;
}

void UnalignedRegisters::check_lives(machine::Core& core, const char* kind) {
  const int64_t available = core.architecture().number("unaligned_registers");
  if (std::ssize(lives_) > available) {
    Overlaps overlaps(now_);
    for (const Life& life : lives_) overlaps.add(life.first, life.last + 1);
    if (const int64_t needed = overlaps.most(); needed > available)
      core.error(FindingKind::Capacity, "a vector function needs {} `{}` registers at once, but {} has {}",
                 needed, kind, core.arch(), available)
          .note("`Load` and `Store` each take one too; the vendor's compiler refuses such a function")
          .fix("finish with one register before starting the next");
  }
  lives_.clear();
  now_ = 0;
}

// Masks that depend on no data are not counted, as a compiler can make them anew.
void check_spills(machine::Core& core, const isa::RegisterFlow& flow) {
  isa::Body body;
  flow.describe(body);
  const size_t count = body.operations.size();
  std::vector<uint32_t> last_use(count + 1);
  for (isa::Body::Id id = 1; id <= count; ++id)
    for (const isa::Body::Id input : body.operations[id - 1].inputs) last_use[input] = id;
  Overlaps values(count), masks(count);
  for (isa::Body::Id id = 1; id <= count; ++id) {
    const Opcode opcode = body.operations[id - 1].opcode;
    if (last_use[id] > id && opcode != Opcode::ScalarLoad && !isa::is_store(opcode))
      (gives_mask(opcode) ? masks : values).add(id, last_use[id]);
  }
  const auto check = [&](const Overlaps& overlaps, const char* kind, int64_t available) {
    if (const int64_t needed = overlaps.most(); needed > available)
      core.report(FindingKind::Capacity, Severity::Advice,
                  "a vector function keeps {} `{}` values at once, but {} has registers for {}", needed, kind,
                  core.arch(), available)
          .note("the vendor's compiler keeps the rest in UB, which is slower")
          .fix("use each value soon after it is made, or split the function");
  };
  check(values, "RegTensor", core.architecture().number("data_registers"));
  check(masks, "MaskReg", core.architecture().number("mask_registers"));
}

void note_statement(const char* keyword, uint32_t line) {
  machine::Core& core = machine::Core::current();
  const std::string_view word = keyword;
  // The vendor's own samples run `while` loops.
  const bool is_slow = word == "for" || word == "while";
  if (auto draft = core.findings().add(
          FindingKind::BadParameter, is_slow ? Severity::Advice : Severity::Warning,
          {keyword, core.site(), {}}, core.name(), "the `{}` on line {} of this vector function {}", word,
          line, is_slow ? "cannot be a hardware loop" : "is a statement that vector functions lack"))
    draft.fix("use `for` loops that count a uint16_t up from 0, at most four deep, and masks for conditions");
}

}  // namespace jumar::abi::vector::reg
