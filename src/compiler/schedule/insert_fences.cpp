// A forward dataflow analysis. For the last read and the last write of each buffer by each pipe, it keeps the
// set of pipes that are known to come after it. A fence from P to Q adds Q wherever P is the access's own
// pipe or is already in its set, so chains of fences count. A fence goes in just before the first access that
// lacks one, and any that a later one makes needless is taken out again.
#include <algorithm>

#include "compiler/schedule/schedule.h"

namespace jumar::compiler {
namespace {

using PipeSet = uint8_t;
constexpr PipeSet kAllPipes = 0xFF;
constexpr PipeSet bit(Pipe pipe) { return 1 << index_of(pipe); }

struct Access {
  size_t buffer;
  Pipe pipe;
  bool writes;

  auto operator<=>(const Access&) const = default;
};

// Accesses that every pipe comes after are left out.
using Pending = std::map<Access, PipeSet>;

void merge(Pending& state, const Pending& other) {
  for (const auto& [access, after] : other) state.try_emplace(access, after).first->second &= after;
}

// What the scalar unit has waited for comes before everything that it issues.
void apply_fence(Pending& state, Pipe source, Pipe waiter) {
  for (auto& [access, after] : state)
    if (access.pipe == source || (after & bit(source)) != 0)
      after |= waiter == Pipe::S ? kAllPipes : bit(waiter);
  std::erase_if(state, [](const auto& entry) { return entry.second == kAllPipes; });
}

class Fencer {
 public:
  Fencer(Program& program, const arch::Architecture& architecture, bool inserts)
      : program_(program), architecture_(architecture), inserts_(inserts) {}

  // Returns whether no fence was missing.
  bool run() {
    Pending state;
    visit(program_.statements, state);
    return !missing_;
  }

 private:
  static bool overlap(const Buffer& a, const Buffer& b) {
    return a.space == b.space && a.address < b.address + b.bytes && b.address < a.address + a.bytes;
  }

  // A kernel that orders its own pipes still gets the fences that the vendor's compiler would add, and those
  // that the compiler's own buffers and addresses call for.
  bool is_left_to_kernel(const Buffer& a, const Buffer& b, Pipe earlier, Pipe later) const {
    const bool is_automatic =
        earlier == later ? later == Pipe::V || later == Pipe::M
                         : program_.core == CoreKind::Vector && (earlier == Pipe::S || later == Pipe::S);
    return program_.has_manual_fences && !is_automatic && a.is_declared && !a.is_guarded && !b.is_guarded &&
           (a.id == b.id || (a.is_fixed && b.is_fixed));
  }

  bool follows_own_pipe(const Statement& statement) const {
    return statement.pipe == Pipe::S || statement.follows_own_pipe ||
           statement.kind == Statement::Kind::Release ||
           (statement.pipe == Pipe::V && architecture_.vector_pipe_in_order);
  }

  // The pipe that `statement` must wait for. Other pipes come first, since a round trip spares a barrier.
  std::optional<Pipe> hazard(const Pending& state, const Statement& statement, bool only_reads) const {
    std::optional<Pipe> found;
    for (const auto& [access, after] : state) {
      if ((after & bit(statement.pipe)) != 0 ||
          (access.pipe == statement.pipe && follows_own_pipe(statement)))
        continue;
      const auto touches = [&, earlier = access.pipe,
                            &other = program_.buffers[access.buffer]](const Buffer* buffer) {
        return overlap(*buffer, other) && !is_left_to_kernel(*buffer, other, earlier, statement.pipe);
      };
      if ((access.writes && std::ranges::any_of(statement.reads, touches)) ||
          (!only_reads && std::ranges::any_of(statement.writes, touches)))
        if (!found || found == statement.pipe) found = access.pipe;
    }
    return found;
  }

  void protect(Statements& list, Statements::iterator place, Pending& state, const Statement& statement,
               bool only_reads) {
    while (const std::optional<Pipe> source = hazard(state, statement, only_reads)) {
      missing_ = true;
      if (inserts_)
        list.insert(place, {.kind = Statement::Kind::Fence,
                            .pipe = statement.pipe,
                            .location = statement.location,
                            .source = *source});
      apply_fence(state, *source, statement.pipe);
    }
  }

  void visit(Statements& list, Pending& state) {
    for (auto place = list.begin(); place != list.end(); ++place) {
      Statement& statement = *place;
      switch (statement.kind) {
        case Statement::Kind::Fence: apply_fence(state, statement.source, statement.pipe); break;
        case Statement::Kind::Renew: break;
        case Statement::Kind::Written:
          if (statement.drains) state.clear();
          if (statement.source != Pipe::S || statement.pipe != Pipe::S)
            apply_fence(state, statement.source, statement.pipe);
          break;
        case Statement::Kind::Loop: visit_loop(list, place, state); break;
        case Statement::Kind::Branch: {
          Pending other = state;
          visit(statement.body, state);
          visit(statement.otherwise, other);
          merge(state, other);
          break;
        }
        case Statement::Kind::Acquire:
          for (const Buffer* buffer : statement.writes)
            state[{buffer->id, statement.pipe, true}] = bit(statement.pipe);
          break;
        case Statement::Kind::Release:
          // From here on the ring's own flags protect the arena.
          protect(list, place, state, statement, false);
          std::erase_if(state, [&](const auto& entry) {
            return program_.buffers[entry.first.buffer].ring == statement.writes[0]->ring;
          });
          break;
        default:
          protect(list, place, state, statement, false);
          for (const Buffer* buffer : statement.reads) state[{buffer->id, statement.pipe, false}] = 0;
          for (const Buffer* buffer : statement.writes) state[{buffer->id, statement.pipe, true}] = 0;
      }
    }
  }

  void visit_loop(Statements& list, Statements::iterator place, Pending& state) {
    Statement& loop = *place;
    const bool is_disjoint = loop.iterations == Statement::Iterations::Disjoint ||
                             loop.iterations == Statement::Iterations::DisjointOrNone;
    // What the loop needs from before it is waited for once, outside.
    bool has_written = false;
    for_each_statement(
        loop.body, [&](const Statement& inner) { has_written |= inner.kind == Statement::Kind::Written; });
    if (inserts_ && !has_written)
      for_each_statement(loop.body, [&](const Statement& inner) {
        if (inner.kind == Statement::Kind::Instruction)
          protect(list, place, state, inner, !is_disjoint && inner.pipe != Pipe::S);
      });

    // Starting from the last visit's result keeps nested loops from multiplying the work.
    Pending& head = heads_[&loop];
    merge(head, state);
    for (bool grew = true; grew;) {
      state = head;
      visit(loop.test, state);
      Pending end = state;
      visit(loop.body, end);
      if (is_disjoint) {
        // Its iterations write different lanes of one buffer.
        if (loop.iterations == Statement::Iterations::DisjointOrNone) merge(end, state);
        state = end;
        return;
      }
      if (!loop.may_skip)
        state = end;
      else if (!loop.may_repeat)
        merge(state, end);
      if (!loop.may_repeat) return;
      if (loop.iterations == Statement::Iterations::Programs)
        std::erase_if(end, [&](const auto& entry) {
          const Buffer& buffer = program_.buffers[entry.first.buffer];
          return buffer.space == Space::GM && buffer.address >= 0;  // but a workspace is used again
        });
      const Pending before = head;
      merge(head, end);
      grew = head != before;
    }
  }

  Program& program_;
  const arch::Architecture& architecture_;
  bool inserts_;
  bool missing_ = false;
  std::map<const Statement*, Pending> heads_;
};

// Each trial is a whole analysis, so the many barriers straight before vector instructions are not tried.
void remove_needless(Statements& list, const std::function<bool()>& is_safe) {
  for (auto place = list.begin(); place != list.end();) {
    const auto statement = place++;
    for (Statements* inner : {&statement->test, &statement->body, &statement->otherwise})
      remove_needless(*inner, is_safe);
    if (statement->kind != Statement::Kind::Fence ||
        (statement->pipe == Pipe::V && statement->source == Pipe::V && place != list.end() &&
         place->kind == Statement::Kind::Instruction))
      continue;
    Statements taken;
    taken.splice(taken.end(), list, statement);
    if (!is_safe()) list.splice(place, taken);
  }
}

constexpr size_t kMostBuffersToTrim = 200;

}  // namespace

void insert_fences(Program& program, const arch::Architecture& architecture) {
  Fencer(program, architecture, true).run();
  if (program.buffers.size() <= kMostBuffersToTrim)
    remove_needless(program.statements, [&] { return Fencer(program, architecture, false).run(); });
}

}  // namespace jumar::compiler
