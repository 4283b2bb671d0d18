// First fit, around the rings' arenas, which are in use from start to end.
#include <algorithm>
#include <climits>

#include "compiler/schedule/schedule.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kAnyPhase = -1;

struct Claim {
  int64_t address, bytes;
  int begin, end;
  const Buffer* buffer;
  int64_t phase = kAnyPhase;  // its address modulo the bank cycle
};

// The last packs tightest, but reuses addresses in ways that need more fences.
enum class Strategy : uint8_t { MindBanks, InOrder, LargestFirst };

class Placer {
 public:
  Placer(Program& program, Space space, int64_t capacity, const std::vector<Lifetime>& lifetimes,
         Strategy strategy)
      : program_(program), space_(space), capacity_(capacity), lifetimes_(lifetimes), strategy_(strategy) {}

  // Returns the bytes that it used.
  int64_t run() {
    for (const Buffer& buffer : program_.buffers)
      if (buffer.space == space_ && buffer.is_fixed)
        claims_.push_back({buffer.address, buffer.bytes, 0, INT_MAX, &buffer});
    for (size_t ring = 0; ring < program_.rings.size(); ++ring) place_ring(static_cast<int>(ring));
    Buffers singles;
    for (Buffer& buffer : program_.buffers)
      if (buffer.space == space_ && buffer.ring < 0 && !buffer.is_fixed &&
          !lifetimes_[buffer.id].accesses.empty())
        singles.push_back(&buffer);
    std::ranges::sort(singles, {}, [&](const Buffer* buffer) {
      return std::tuple(strategy_ == Strategy::LargestFirst ? -buffer->bytes : 0,
                        lifetimes_[buffer->id].begin, buffer->id);
    });
    for (Buffer* buffer : singles) place_single(*buffer);
    int64_t top = 0;
    for (const Claim& claim : claims_) top = std::max(top, claim.address + claim.bytes);
    return top;
  }

 private:
  // UB's groups of banks are each a block wide, and a repeat covers 8 of them. Two operands are read in one
  // cycle only if they start on different halves of the cycle of groups.
  int64_t bank_cycle() const { return int64_t{32} * program_.architecture->banks.ub_groups; }
  int64_t at_phase(int64_t address, int64_t phase) const {
    const int64_t cycle = bank_cycle();
    return phase == kAnyPhase ? address : round_up(address + cycle - phase, cycle) - cycle + phase;
  }

  // Opposite the buffers that the vector unit most often reads together with this one.
  int64_t best_phase(const Buffer& buffer) const {
    if (strategy_ != Strategy::MindBanks) return kAnyPhase;
    std::map<int64_t, int64_t> votes;
    for (const Statement* access : lifetimes_[buffer.id].accesses) {
      if (access->pipe != Pipe::V || std::ranges::count(access->reads, &buffer) == 0) continue;
      for (const Buffer* other : access->reads)
        if (other->is_fixed || placed_.contains(other))
          votes[(other->address + bank_cycle() / 2) % bank_cycle()] +=
              std::min(buffer.bytes, other->bytes) * (1 + lifetimes_[other->id].loops);
    }
    return votes.empty()
               ? kAnyPhase
               : std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  }

  int64_t claim(Claim wanted, const Buffer* replaced = nullptr) {
    for (bool moved = true; moved;) {
      moved = false;
      wanted.address = at_phase(wanted.address, wanted.phase);
      for (const Claim& other : claims_) {
        const bool takes_over =
            replaced != nullptr && other.buffer == replaced && other.address == wanted.address;
        if (takes_over || other.end < wanted.begin || wanted.end < other.begin ||
            other.address + other.bytes <= wanted.address || wanted.address + wanted.bytes <= other.address)
          continue;
        wanted.address = other.address + other.bytes;
        moved = true;
      }
    }
    return claims_.emplace_back(wanted).address;
  }

  // The two halves of L1 are separate banks, so one version can be written while the other is read.
  void place_ring(int ring) {
    int64_t arena = 0;
    Buffers members;
    for_each_statement(program_.statements, [&](const Statement& statement) {
      if (statement.kind != Statement::Kind::Acquire) return;
      int64_t offset = 0;
      for (Buffer* buffer : statement.writes)
        if (buffer->ring == ring && buffer->space == space_) {
          members.emplace_back(buffer)->address = offset = at_phase(offset, best_phase(*buffer));
          placed_.insert(buffer);
          arena = std::max(arena, offset += buffer->bytes);
        }
    });
    if (arena == 0) return;
    const int64_t phase = strategy_ == Strategy::MindBanks ? 0 : kAnyPhase;
    const int64_t first = claim({0, arena, 0, INT_MAX, nullptr, phase}),
                  second =
                      claim({space_ == Space::L1 ? capacity_ / 2 : 0, arena, 0, INT_MAX, nullptr, phase});
    for (Buffer* buffer : members) {
      buffer->address += first;
      buffer->stride = second - first;
    }
  }

  // The result of an elementwise instruction takes over a source that dies there.
  void place_single(Buffer& buffer) {
    const Lifetime& life = lifetimes_[buffer.id];
    const Buffer* dying = nullptr;
    if (life.first->in_place)
      for (const Buffer* source : life.first->reads)
        if (source->ring < 0 && !source->is_declared && !buffer.is_declared &&
            source->bytes == buffer.bytes && source->element_bytes == buffer.element_bytes &&
            &*lifetimes_[source->id].last == &*life.first)
          dying = source;
    buffer.address = claim({dying != nullptr ? dying->address : 0, buffer.bytes, life.begin, life.end,
                            &buffer, best_phase(buffer)},
                           dying);
    placed_.insert(&buffer);
  }

  Program& program_;
  Space space_;
  int64_t capacity_;
  const std::vector<Lifetime>& lifetimes_;
  Strategy strategy_;
  std::vector<Claim> claims_;
  std::set<const Buffer*> placed_;
};

}  // namespace

std::optional<Overflow> place(Program& program, const arch::Architecture& architecture) {
  const std::vector<Lifetime> lifetimes = lifetimes_of(program);
  // Sharing memory costs fences, so declared buffers share only if they must.
  std::vector<Lifetime> apart = lifetimes;
  for (const Buffer& buffer : program.buffers)
    if (buffer.is_declared) std::tie(apart[buffer.id].begin, apart[buffer.id].end) = std::pair(0, INT_MAX);
  for (const Space space : kChipSpaces) {
    const bool is_ub = space == Space::UB;
    const int64_t capacity = architecture.capacity(space) -
                             (is_ub && program.selects ? architecture.number("select_scratch_bytes") : 0);
    int64_t needed = INT64_MAX;
    const auto attempt = [&](const std::vector<Lifetime>& lives, Strategy strategy) {
      if (needed > capacity)
        needed = std::min(needed, Placer(program, space, capacity, lives, strategy).run());
    };
    // Operands that pass through registers are read one at a time.
    if (is_ub && !architecture.has("vector_registers")) attempt(apart, Strategy::MindBanks);
    attempt(apart, Strategy::InOrder);
    if (program.has_buffers) attempt(lifetimes, Strategy::InOrder);
    attempt(lifetimes, Strategy::LargestFirst);
    if (needed <= capacity) continue;
    const Buffer& largest = *std::ranges::max_element(
        program.buffers, {}, [&](const Buffer& buffer) { return buffer.space == space ? buffer.bytes : 0; });
    Overflow overflow{space, needed, capacity, largest.location, largest.purpose};
    for (const Buffer& buffer : program.buffers)
      if (buffer.space == space && !lifetimes[buffer.id].accesses.empty())
        overflow.contents.push_back(fmt::format("{}: {} bytes", buffer.purpose, buffer.bytes));
    return overflow;
  }
  return std::nullopt;
}

}  // namespace jumar::compiler
