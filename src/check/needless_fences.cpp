// Advises on fences that order nothing, and on PIPE_ALL barriers that a flag or two could replace.
//
// Each change is tried by replay on top of those already accepted, so all of the advice can be taken at
// once. What other cores rely on is kept whole: a signal must still cover all that it covered, and what a
// cross-core wait held back must still be held back.
//
// What happens before the user's first fence owes nothing to any, so its outcome is taken as given. A kernel
// that leaves all ordering to queues costs this check next to nothing.
#include "check/factories.h"
#include "check/fence_text.h"
#include "check/fence_trace.h"
#include "check/path_recorder.h"
#include "check/per_core.h"
#include "check/race_rules.h"
#include "machine/order/flag_words.h"
#include "machine/pipes/engine.h"

namespace jumar::check {
namespace {

using isa::FenceKind;
using machine::Core;
using machine::Topic;
using Kind = FenceTrace::Kind;

constexpr size_t kMaxStepsPerLaunch = 1 << 19;
constexpr size_t kMaxReplacementEdges = 2;

struct UserFence {
  diag::Site site;
  isa::Fence fence;
};

struct State {
  FenceTrace trace;
  FenceWriter writer;
  PathRecorder path;
  uint32_t first_user_fence = UINT32_MAX;  // a sequence number
  bool usable = true;
  bool saw_flag = false;
  std::vector<UserFence> fences;  // each site once, in the order first seen
  std::set<diag::Site> sites;
  size_t most_steps = 0;
  std::vector<std::pair<uint32_t, diag::Site>> pending_sets;
  std::set<std::pair<diag::Site, diag::Site>> pairs;  // a Set and a Wait that took it
  std::set<diag::Site> essential;
  std::array<uint32_t, kPipeCount> last_instruction{};
  std::array<uint32_t, kPipeCount> last_await{};
  bool has_unfinished_work = false;  // an instruction since the last PIPE_ALL
  diag::Site closing_barrier;        // a PIPE_ALL that no instruction has followed
};

// Fences that can only go together.
using Candidate = std::vector<UserFence>;

class NeedlessFenceCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override {
    return {Topic::Issue, Topic::Fence, Topic::Execute, Topic::Wake, Topic::Dependence};
  }

  void on_block_begin(const Core& core) override {
    State& own = state(core);
    own.last_instruction = own.last_await = {};
    own.most_steps = kMaxStepsPerLaunch / core.launch().cores().size();
    add(core, {core.engine().sequence() + 1, 0, {}, Kind::BlockStart});
  }

  void on_fence(const Core& core, const machine::Op& op, const isa::Fence& fence) override {
    State& own = state(core);
    own.writer.note(fence);
    own.path.note_fence(op.site);
    const bool changeable = fence.origin == isa::FenceOrigin::User && fence.kind <= FenceKind::BarrierAll;
    const diag::Site site = changeable ? op.site : diag::Site{};
    if (site) note_site(core, op, fence);
    if (!own.usable) return;
    switch (fence.kind) {
      case FenceKind::SetFlag:
        if (site) own.pending_sets.emplace_back(op.sequence, site);
        [[fallthrough]];
      case FenceKind::Unlock: return add(core, {op.sequence, 0, site, Kind::Set, fence.from});
      case FenceKind::Barrier: return add(core, {op.sequence, 0, site, Kind::Barrier, fence.from});
      case FenceKind::BarrierAll:
        if (std::exchange(own.has_unfinished_work, false) || !site) own.closing_barrier = site;
        return add(core, {op.sequence, 0, site, Kind::BarrierAll});
      default: return;
    }
  }

  void on_wake(const Core& core, const machine::Op& op, const isa::Fence& fence,
               const machine::Token& token) override {
    State& own = state(core);
    if (!own.usable) return;
    if (fence.kind == FenceKind::Await) {
      own.last_await[index_of(fence.to)] = op.sequence;
      return;
    }
    const uint32_t set = token.signals().front().sequence;
    const bool changeable = fence.origin == isa::FenceOrigin::User && fence.kind == FenceKind::WaitFlag;
    if (own.fences.empty()) return;
    // One half of a pair may be a TPipe's, and then the other half must stay.
    const auto pending = std::ranges::find(own.pending_sets, set, &std::pair<uint32_t, diag::Site>::first);
    if (changeable && pending == own.pending_sets.end()) own.essential.insert(op.site);
    // Replay goes in program order, which a Wait before its Set does not fit.
    if (set > op.sequence) return give_up(own);
    if (set < own.first_user_fence) return take_as_given(core, op.sequence, fence.to, token.clock);
    add(core, {op.sequence, set, changeable ? op.site : diag::Site{}, Kind::Wait, fence.from, fence.to});
    if (!changeable || pending == own.pending_sets.end()) return;
    own.pairs.emplace(pending->second, op.site);
    own.pending_sets.erase(pending);
  }

  void on_auto_fence(const Core& core, const machine::Op& op, Pipe from, Pipe to) override {
    add(core, {op.sequence, 0, {}, Kind::Automatic, from, to});
  }

  void on_issue(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    state(core).path.note_instruction(op.site, instruction);
  }

  void on_execute(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (!state(core).fences.empty())
      for (const isa::Access& access : instruction.footprint) note_store(core, op, instruction.pipe, access);
    note_work(core, op, instruction.pipe);
    state(core).closing_barrier = {};
    state(core).has_unfinished_work = true;
  }
  void on_scalar(const Core& core, const machine::Op& op, const isa::Access& access,
                 machine::ScalarPath) override {
    state(core).path.note_scalar(op.site);
    note_store(core, op, Pipe::S, access);
    note_work(core, op, Pipe::S);
  }

  void on_signal(const Core& core, const machine::Op& op, const isa::Fence& fence) override {
    keep_known(core, op.sequence, fence.from, state(core).last_instruction);
    keep_known(core, op.sequence, fence.from, state(core).last_await);
  }

  // The scalar unit is about to read a result register.
  void on_drain(const Core& core, Pipe pipe) override {
    std::array<uint32_t, kPipeCount> wanted{};
    wanted[index_of(pipe)] = state(core).last_instruction[index_of(pipe)];
    keep_known(core, core.engine().sequence(), Pipe::S, wanted);
  }

  void on_flag_seen(const Core& core, const machine::Dependence& flag, bool) override {
    on_atomic_result(core, flag.later);
  }
  void on_atomic_result(const Core& core, const machine::PastAccess& load) override {
    state(core).saw_flag = true;
    state(core).last_await[index_of(load.pipe)] = load.sequence;
  }

  void on_dependence(const Core& core, const machine::Dependence& dependence) override {
    if (!state(core).usable || (dependence.ordered && state(core).fences.empty())) return;
    const machine::PastAccess &earlier = dependence.earlier, &later = dependence.later;
    const std::optional<Severity> severity = severity_if_unordered(dependence);
    if (!dependence.ordered) {
      if (severity && severity != Severity::Advice && earlier.core == later.core) give_up(state(core));
      return;
    }
    const bool free =
        earlier.pipe == later.pipe &&
        (later.pipe == Pipe::S || (later.pipe == Pipe::V && core.architecture().vector_pipe_in_order));
    // A fence between two atomics makes their sum repeatable.
    if (earlier.core == later.core && !free && (severity || later.kind == isa::AccessKind::Atomic))
      add(core, {later.sequence, earlier.sequence, {}, Kind::Need, earlier.pipe, later.pipe});
  }

  // The manual asks for a barrier at the end of a kernel that has no TPipe to supply one.
  void on_block_end(const Core& core) override {
    State& own = state(core);
    own.path.end_block();
    own.essential.insert(std::exchange(own.closing_barrier, {}));
    for (const auto& [sequence, site] : std::exchange(own.pending_sets, {})) own.essential.insert(site);
  }

  void on_launch_end(const machine::Launch& launch) override {
    const auto& cores = launch.cores();
    const bool usable = launch.completed() && std::all_of(cores.begin(), cores.end(), [&](const auto& core) {
                          return state(*core).usable;
                        });
    const bool flags_seen =
        std::any_of(cores.begin(), cores.end(), [&](const auto& core) { return state(*core).saw_flag; });
    std::vector<Candidate> candidates = candidates_of(launch);
    std::set<diag::Site> essential;
    for (const auto& core : cores) {
      essential.merge(state(*core).essential);
      if (usable && !candidates.empty()) state(*core).trace.finish(flags_seen);
    }
    const auto is_essential = [&](const UserFence& user) { return !usable || essential.contains(user.site); };

    // Where a barrier and a flag each make the other needless, the barrier should go.
    FenceChanges accepted;
    for (const bool barriers : {true, false})
      for (const Candidate& candidate : candidates)
        if (is_barrier_all(candidate) == barriers &&
            std::none_of(candidate.begin(), candidate.end(), is_essential))
          try_removing(launch, candidate, accepted);
    for (const Candidate& candidate : candidates)
      if (is_barrier_all(candidate) && !is_essential(candidate[0]) && !accepted.contains(candidate[0].site))
        try_narrowing(launch, candidate[0].site, accepted);
    for (const Candidate& candidate : candidates)
      for (const UserFence& user : candidate)
        if (!accepted.contains(user.site)) diag::mark_needed(user.site);
    if (std::ranges::all_of(accepted, [](const auto& change) { return change.second.empty(); })) return;
    diag::Paths paths;
    for (const auto& core : cores) state(*core).path.add_to(paths);
    diag::add_paths(std::move(paths));
  }

 private:
  static bool is_barrier_all(const Candidate& candidate) {
    return candidate[0].fence.kind == FenceKind::BarrierAll;
  }

  [[gnu::noinline]] void note_site(const Core& core, const machine::Op& op, const isa::Fence& fence) {
    State& own = state(core);
    if (!own.sites.insert(op.site).second) return;
    own.fences.push_back({op.site, fence});
    if (own.fences.size() > 1) return;
    own.first_user_fence = op.sequence;
    for (const Pipe pipe : kPipes) take_as_given(core, 0, pipe, core.engine().ordering().clock(pipe));
    for (const Topic topic : {Topic::QueueFence, Topic::QueueWake, Topic::OrderedOnChip}) follow(core, topic);
  }

  void take_as_given(const Core& core, uint32_t sequence, Pipe pipe, const machine::Clock& clock) {
    for (const Pipe other : kPipes)
      if (const uint32_t known = clock.own(other)) add(core, {sequence, known, {}, Kind::Given, other, pipe});
  }

  [[gnu::noinline]] static void give_up(State& own) {
    own.usable = false;
    own.trace.clear();
  }

  void add(const Core& core, const FenceTrace::Step& step) {
    State& own = state(core);
    if (!own.usable || own.fences.empty()) return;
    if (step.kind < Kind::Need || step.sequence >= own.first_user_fence) own.trace.add(step);
    if (own.trace.size() > own.most_steps) give_up(own);
  }

  void note_work(const Core& core, const machine::Op& op, Pipe pipe) {
    state(core).last_instruction[index_of(pipe)] = op.sequence;
    if (!state(core).fences.empty()) keep_known(core, op.sequence, pipe, state(core).last_await);
  }

  // A flag vouches for all that its pipe knew, its own earlier work included.
  void note_store(const Core& core, const machine::Op& op, Pipe pipe, const isa::Access& access) {
    const bool small = access.region.high() - access.region.low() <= machine::FlagWords::kMaxStoreBytes;
    if (access.place.space != Space::GM || !access.writes() || !small) return;
    for (const Pipe other : kPipes) {
      const uint32_t known = std::min(state(core).last_instruction[index_of(other)],
                                      core.engine().ordering().clock(pipe).own(other));
      if (known != 0 && (pipe != Pipe::S || other != Pipe::S))
        add(core, {op.sequence, known, {}, Kind::FlagNeed, other, pipe});
    }
  }

  // Requires `pipe` to go on knowing what it knows now, as far as the op named for each other pipe.
  void keep_known(const Core& core, uint32_t sequence, Pipe pipe,
                  const std::array<uint32_t, kPipeCount>& wanted) {
    for (const Pipe other : kPipes) {
      // What the scalar unit has waited for reaches every pipe with no fence.
      const bool free = other == pipe || (other == Pipe::S && &wanted == &state(core).last_await);
      if (wanted[index_of(other)] == 0 || free) continue;
      const uint32_t known =
          std::min(wanted[index_of(other)], core.engine().ordering().clock(pipe).own(other));
      if (known != 0) add(core, {sequence, known, {}, Kind::Need, other, pipe});
    }
  }

  std::vector<Candidate> candidates_of(const machine::Launch& launch) {
    std::vector<Candidate> candidates;
    std::map<diag::Site, size_t> candidate_of;
    for (const auto& core : launch.cores())
      for (const UserFence& user : state(*core).fences)
        if (candidate_of.try_emplace(user.site, candidates.size()).second) candidates.push_back({user});
    for (const auto& core : launch.cores()) {
      for (const auto& [set, wait] : state(*core).pairs) {
        const auto [kept, merged] =
            std::pair<size_t, size_t>(std::minmax(candidate_of.at(set), candidate_of.at(wait)));
        if (kept == merged) continue;
        for (const UserFence& user : std::exchange(candidates[merged], {})) {
          candidate_of[user.site] = kept;
          candidates[kept].push_back(user);
        }
      }
    }
    std::erase_if(candidates, [](const Candidate& candidate) { return candidate.empty(); });
    return candidates;
  }

  const FenceTrace::Step* first_unmet(const machine::Launch& launch, const FenceChanges& changes) {
    for (const auto& core : launch.cores())
      if (const FenceTrace::Step* need = state(*core).trace.first_unmet(changes)) return need;
    return nullptr;
  }

  void try_removing(const machine::Launch& launch, const Candidate& candidate, FenceChanges& accepted) {
    FenceChanges changes = accepted;
    for (const UserFence& user : candidate) changes[user.site] = {};
    if (first_unmet(launch, changes)) return;
    accepted = std::move(changes);
    const arch::Architecture& chip = arch::architecture(launch.spec().soc->arch);
    const isa::Fence& fence = candidate[0].fence;
    const std::string what =
        is_barrier_all(candidate) ? "`PipeBarrier<PIPE_ALL>`" : name_of_fence(chip, fence.from, fence.to);
    diag::FindingDraft draft = launch.findings().add(FindingKind::RedundantFence, Severity::Advice,
                                                     {"redundant", candidate[0].site, {}}, "",
                                                     "{} orders nothing that is not ordered anyway", what);
    if (fence.kind == FenceKind::Barrier && fence.from == Pipe::V && chip.vector_pipe_in_order)
      draft.note(fmt::format("{} orders vector instructions by itself", chip.id));
    draft.note("this holds for the input that ran; another may need it")
        .fix(candidate.size() == 1 ? "remove it" : "remove these together");
    for (const UserFence& user : candidate) {
      if (user.site != candidate[0].site) draft.label({user.site, ""});
      draft->replaced.push_back(user.site);
    }
  }

  void try_narrowing(const machine::Launch& launch, diag::Site site, FenceChanges& accepted) {
    FenceChanges changes = accepted;
    std::vector<PipeEdge>& edges = changes[site];
    const arch::Architecture& chip = arch::architecture(launch.spec().soc->arch);
    while (const FenceTrace::Step* need = first_unmet(launch, changes)) {
      const PipeEdge edge{need->from, need->to};
      const bool expressible = edge.from == edge.to || chip.has_event(edge.from, edge.to);
      if (!expressible || edges.size() == kMaxReplacementEdges ||
          std::count(edges.begin(), edges.end(), edge) != 0)
        return;
      edges.push_back(edge);
    }
    FenceWriter writer;
    for (const auto& core : launch.cores()) writer.merge(state(*core).writer, core->buffers());
    std::string names;
    std::vector<std::string> lines;
    for (const PipeEdge& edge : edges) {
      names += (names.empty() ? "" : " and then ") + name_of_fence(chip, edge.from, edge.to);
      for (std::string& line : writer.lines(chip, edge.from, edge.to)) lines.push_back(std::move(line));
    }
    accepted = std::move(changes);
    diag::FindingDraft draft =
        launch.findings().add(FindingKind::BroadBarrier, Severity::Advice, {"broad, for " + names, site, {}},
                              "", "`PipeBarrier<PIPE_ALL>` stops every pipe, where {} would do", names);
    draft.note("this holds for the input that ran; another may need more")
        .fix(fmt::format("replace it with {}", names));
    draft.edit({diag::Edit::Action::Replace, site, std::move(lines)})->replaced.push_back(site);
    for (const PipeEdge& edge : accepted.at(site)) draft->replacement.emplace_back(edge.from, edge.to);
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_needless_fence_check() {
  return std::make_unique<NeedlessFenceCheck>();
}

}  // namespace jumar::check
