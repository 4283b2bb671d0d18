#include "machine/pipes/schedule.h"

#include <random>

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {
namespace {

uint32_t first_sequence(const PipeQueues& queues, Pipe pipe) {
  return queues[index_of(pipe)].front().op.sequence;
}

// Nothing runs until the scalar unit has to wait. Then the latest op that can run goes first, or the pipes go
// in a random order of rank.
class Adversary final : public Schedule {
 public:
  Adversary(Core& core, uint64_t seed) : core_(core), random_(seed * 1000003 + core.index()) { slack_ = 64; }

  std::optional<Pipe> pick(PipeQueues& queues, Pipes ready) override {
    if (random_() % 16 == 0) {
      youngest_first_ = random_() % 2 == 0;
      std::shuffle(ranks_.begin(), ranks_.end(), random_);
    }
    std::optional<Pipe> chosen;
    for (const Pipe pipe : ranks_)
      if (ready[index_of(pipe)] &&
          (!chosen || (youngest_first_ && first_sequence(queues, pipe) > first_sequence(queues, *chosen))))
        chosen = pipe;
    if (chosen && random_() % 2 == 0) swap_unordered_pair(*chosen, queues[index_of(*chosen)]);
    return chosen;
  }

  // Stores to shared memory come late, so that a core that does not wait for them gets there first.
  void before_running(const isa::Instruction& instruction) override {
    const bool is_shared_store = std::ranges::any_of(instruction.footprint, [&](const isa::Access& access) {
      return access.writes() &&
             (access.place.space == Space::GM || !arch::has_space(core_.kind(), access.place.space));
    });
    while (is_shared_store && core_.launch().cores().size() > 1 && random_() % 4 != 0) core_.engine().yield();
  }

 private:
  // A pipe may finish two neighbouring instructions in either order, unless something orders them for free.
  void swap_unordered_pair(Pipe pipe, std::deque<QueuedOp>& entries) const {
    if (entries.size() < 2 || !entries[0].instruction || !entries[1].instruction) return;
    const bool copies = pipe == Pipe::MTE2 || pipe == Pipe::MTE3;
    const bool bare_vector = pipe == Pipe::V && !core_.architecture().vector_pipe_in_order &&
                             !(core_.engine().auto_sync() && entries[1].instruction->auto_synced);
    // The scalar unit issued something else in between, which may have been a wait.
    if (entries[1].op.sequence != entries[0].op.sequence + 1) return;
    if (copies || bare_vector) std::swap(entries[0], entries[1]);
  }

  Core& core_;
  std::mt19937_64 random_;
  std::array<Pipe, kPipeCount> ranks_ = kPipes;
  bool youngest_first_ = true;
};

}  // namespace

std::optional<Pipe> Schedule::pick(PipeQueues& queues, Pipes ready) {
  std::optional<Pipe> chosen;
  for (const Pipe pipe : kPipes)
    if (ready[index_of(pipe)] && (!chosen || first_sequence(queues, pipe) < first_sequence(queues, *chosen)))
      chosen = pipe;
  return chosen;
}

std::unique_ptr<Schedule> make_adversary(Core& core, uint64_t seed) {
  return std::make_unique<Adversary>(core, seed);
}

}  // namespace jumar::machine
