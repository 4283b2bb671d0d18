// The engine's part in --schedule adversarial. Nothing runs until the scalar unit has to wait, and then
// the latest op that can run goes first, or the pipes go in a random order of rank. An order is legal here if
// the queues and counters allow it; the checker's clocks have no say.
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {

std::optional<Pipe> Engine::pick_unlucky_pipe() {
  if ((*adversary_)() % 16 == 0) {
    youngest_first_ = (*adversary_)() % 2 == 0;
    std::shuffle(pipe_ranks_.begin(), pipe_ranks_.end(), *adversary_);
  }
  std::optional<Pipe> chosen;
  for (const Pipe pipe : pipe_ranks_)
    if (can_run(pipe) &&
        (!chosen || (youngest_first_ && head_of(pipe)->op.sequence > head_of(*chosen)->op.sequence)))
      chosen = pipe;
  if (chosen && (*adversary_)() % 2 == 0) swap_unordered_pair(*chosen);
  return chosen;
}

// Stores to shared memory come late, so that a core that does not wait for them gets there first.
void Engine::fall_behind(const isa::Instruction& instruction) {
  const bool is_shared_store = std::ranges::any_of(instruction.footprint, [&](const isa::Access& access) {
    return access.writes() &&
           (access.place.space == Space::GM || !arch::has_space(core_.kind(), access.place.space));
  });
  while (is_shared_store && core_.launch().cores().size() > 1 && (*adversary_)() % 4 != 0) yield();
}

// A pipe may finish two neighbouring instructions in either order, unless something orders them for free.
void Engine::swap_unordered_pair(Pipe pipe) {
  std::deque<Queued>& entries = queue(pipe);
  if (entries.size() < 2 || !entries[0].instruction || !entries[1].instruction) return;
  const bool copies = pipe == Pipe::MTE2 || pipe == Pipe::MTE3;
  const bool bare_vector = pipe == Pipe::V && !core_.architecture().vector_pipe_in_order &&
                           !(auto_sync_ && entries[1].instruction->auto_synced);
  // The scalar unit issued something else in between, which may have been a wait.
  if (entries[1].op.sequence != entries[0].op.sequence + 1) return;
  if (copies || bare_vector) std::swap(entries[0], entries[1]);
}

}  // namespace jumar::machine
