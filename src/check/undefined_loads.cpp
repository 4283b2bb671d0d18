#include "check/undefined_loads.h"

#include <algorithm>
#include <set>

#include "check/per_core.h"
#include "machine/memory/bounds.h"
#include "machine/scheduler.h"

namespace jumar::check {
namespace {

void label_allocation(diag::FindingDraft& draft, const machine::UndefinedLoad& load) {
  const machine::Allocation& allocation = *machine::GlobalMemory::instance().find(load.begin);
  if (allocation.junk.first_defined(load.begin, load.end) < load.end)
    draft.label({allocation.stores.nearest(load.end), "this stored undefined values there"});
  draft.label({allocation.site, "allocated here"});
}

constexpr std::string_view kLoadRule = "undefined load", kSteeringRule = "steering load";

// A load that races with a store finds nothing there if it comes first. The race is then the one cause.
class RacingLines {
 public:
  explicit RacingLines(const machine::Launch& launch) {
    for (const auto& core : launch.cores())
      for (const diag::Finding& found : core->findings().findings())
        if (found.kind == FindingKind::Race && found.severity != Severity::Advice)
          for (const diag::Label& label : found.labels) sites_.insert(label.site);
  }

  // A SIMT thread's access is known by its innermost frame alone.
  bool contain(diag::Site load) const {
    const std::vector<uintptr_t> frames = diag::frames_of(load);
    return std::ranges::any_of(sites_, [&](diag::Site site) {
      const std::vector<uintptr_t> racing = diag::frames_of(site);
      return site == load || (racing.size() == 1 && std::ranges::count(frames, racing.front()) != 0);
    });
  }

 private:
  std::set<diag::Site> sites_;
};

}  // namespace

machine::LoadWatcher::Filler UndefinedLoads::on_undefined_load(const machine::Core& core,
                                                               const machine::UndefinedLoad& load) {
  if (!trial_.has_begun() && machine::current_trial() == machine::Trial::None)
    core.between_rounds([&] {
      if (trial_.has_begun()) return;
      first_core_ = &core;
      first_ = load;
      trial_.begin(core);
      follows_threads = trial_.is_copy();
    });
  if (Filler filler = trial_.filler(load)) {
    trial_.note_load(core, load.site);
    return filler;
  }
  const bool steers = trial_.steering() && trial_.steering()->load == load.site;
  if (steers) steering_is_reported_ = true;
  if (steers || !load.may_be_innocent) report(core, load, steers);
  // The pattern in a variable would lead on to wild addresses and ids, which all have this one cause.
  if (trial_.steering() && load.variable) return [](uintptr_t) { return uint8_t{0}; };
  return {};
}

void UndefinedLoads::on_thread_access(const machine::Core& core, const isa::Access& access) {
  if (trial_.is_copy())
    trial_.note_access(core, {.site = core.site()}, access,
                       std::min(access.region.bytes(), sizeof(uint64_t)));
}

void UndefinedLoads::on_result_read(const machine::Core& core, uint64_t& result) {
  auto& registers = core.shadow<ResultRegisters>();
  registers.settle();
  const auto found = registers.junk.find(&result);
  if (found == registers.junk.end() || found->second.value != result) return;
  const ResultRegisters::Junk junk = found->second;
  const Filler filler = on_undefined_load(core, junk.cause);
  constexpr uint64_t kEachByte = UINT64_MAX / UINT8_MAX;
  if (filler) result = (result & ~junk.bits) | (filler(0) * kEachByte & junk.bits);
}

void UndefinedLoads::report(const machine::Core& core, const machine::UndefinedLoad& load, bool steers) {
  diag::FindingDraft draft =
      core.findings().count(FindingKind::Uninitialized, steers ? Severity::Error : Severity::Warning,
                            {steers ? kSteeringRule : kLoadRule, load.site, {}}, core.name());
  if (!draft) return;
  draft->message =
      load.reason     ? "this gives the kernel an undefined value"
      : load.variable ? fmt::format("the kernel reads a part of `{}` that nothing has written", load.variable)
                      : fmt::format("{} loads a value from {} that is undefined",
                                    load.pipe == Pipe::S ? "the scalar unit" : "the vector pipe", load.space);
  if (steers) draft->message += ", and it decides a branch, an address, a length or an id";
  if (load.reason) {
    draft.here("undefined on the chip", load.pipe).note(load.reason);
  } else if (load.variable) {
    draft.here("read here")
        .label({load.declaration, "declared here"})
        .culprit(load.declaration, load.variable);
  } else {
    draft.here(fmt::format("reads {}", machine::describe_bytes(load.space, load.begin, load.end)), load.pipe);
    draft.label({origin_of_(core, load), "this read bytes that nothing had written"});
    if (load.space == Space::GM) label_allocation(draft, load);
  }
  if (steers) draft.label({trial_.steering()->where, "with another value the kernel acts differently here"});
  draft.fix(load.reason ? "do not use the result in that case" : "write these bytes before reading them");
}

void UndefinedLoads::end_launch() {
  if (trial_.is_copy()) trial_.end_copy();
  if (!trial_.has_begun()) return;
  const RacingLines racing(first_core_->launch());
  for (const auto& core : first_core_->launch().cores())
    core->findings().erase_if([&](const diag::Cause& cause) {
      return (cause.rule == kLoadRule || cause.rule == kSteeringRule) && racing.contain(cause.site);
    });
  if (racing.contain(first_.site)) return;
  if (trial_.has_failed())
    check::report(*first_core_, FindingKind::Unchecked, Severity::Warning, first_.site, {},
                  "Jumar could not find out what becomes of the undefined value that this loads")
        .note("it needs to run the launch again in a copy of the process, and the host refused one");
  if (trial_.has_skipped_values())
    check::report(*first_core_, FindingKind::Unchecked, Severity::Warning, first_.site, {},
                  "undefined values are compared with more values than Jumar has tried");
  // The values of the real run have led elsewhere, so the first load is the cause.
  if (trial_.steering() && !steering_is_reported_) report(*first_core_, first_, true);
  trial_.for_each_difference([&](machine::Allocation& allocation, uintptr_t begin, uintptr_t end) {
    for (uintptr_t gap = 0; (begin = allocation.defined.first_defined(begin, end)) < end; begin = gap) {
      gap = allocation.defined.first_undefined(begin, end);
      allocation.defined.undefine(begin, gap);
      allocation.junk.define(begin, gap);
      if (allocation.undefined_origin == first_.site) continue;
      allocation.undefined_store = allocation.stores.nearest(gap);
      allocation.undefined_origin = first_.site;
    }
  });
}

}  // namespace jumar::check
