// What device code calls when a subscript is outside its array: clang's -fsanitize=array-bounds plants the
// test, and src/driver/ir/subscripts.cpp completes it.
#include <bit>
#include <cstring>
#include <map>

#include "machine/core.h"
#include "machine/host/trial.h"
#include "machine/launch.h"
#include "machine/memory/definedness.h"
#include "machine/memory/locals.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {

// The records that clang makes for UndefinedBehaviorSanitizer.
struct DescribedType {
  uint16_t kind;
  uint16_t info;  // of an integer: whether it is signed, below the logarithm of its bits
  char name[1];   // in quotes, and of any length
};
struct Subscript {
  const char* file;
  uint32_t line, column;
  const DescribedType *array, *index;
};

namespace {

uint64_t bits_of_index(const Subscript& subscript) { return uint64_t{1} << (subscript.index->info >> 1); }

// The array may be on the core's stack, so the access must not happen.
[[noreturn]] void refuse_index(const Subscript& subscript, uint64_t index, diag::Site access = {}) {
  const uint64_t bits = bits_of_index(subscript), spare = bits < 64 ? 64 - bits : 0;
  const bool is_signed = (subscript.index->info & 1) != 0;
  const std::string value = bits > 64   ? "of 128 bits"
                            : is_signed ? std::to_string(static_cast<int64_t>(index << spare) >> spare)
                                        : std::to_string(index);
  Core& core = Core::current();
  core.error(FindingKind::OutOfBounds, "the index {} is outside an array of type {}", value,
             static_cast<const char*>(subscript.array->name))
      .label({access, "the element is used here"})
      .note("the launch ends here");
  core.abort_launch();
}

// Finds out whether a pointer to the end of an array only marks the end, or is used to reach an element.
//
// Its address may be that of the next member, so an access to it proves nothing. In a first trial the pointer
// is the end of a copy of the array, which no other pointer leads to. That may change the outcome of a
// comparison, so a second trial, with the true pointer, must make the same access.
class EndTrial {
 public:
  EndTrial(Core& core, std::byte* end, size_t array_bytes, size_t element_bytes)
      : core_(core), end_(end), array_bytes_(array_bytes), element_bytes_(element_bytes) {}

  // Returns the pointer for the kernel, in the real run and in each copy.
  void* run() {
    core_.launch().scheduler().run_alone(core_);
    for (const bool is_first : {true, false}) {
      const std::optional<uint8_t> verdict = board_ ? fork_trial(Trial::OfCore, kUnused) : kTrialFailed;
      if (!verdict) return become_copy(is_first);
      // The first copy may crash, in a loop that never meets its end.
      if (*verdict == kUnused) break;
      if (is_first) continue;
      if (*verdict == kUsed) access_ = board_->take();
      if (*verdict == kTrialFailed)
        core_
            .warning(FindingKind::Unchecked,
                     "Jumar could not find out whether this end of an array is accessed")
            .note("it needs a copy of the process, and the host refused one");
    }
    return end_;
  }

  // Where the element is used, if it is.
  diag::Site access() const { return access_; }

 private:
  static constexpr uint8_t kUnused = 0, kUsed = 1;
  static constexpr int64_t kSteps = 1 << 20;

  void* become_copy(bool is_first) {
    if (is_first) {
      auto* copy = static_cast<std::byte*>(core_.private_memory(array_bytes_ + element_bytes_));
      std::memcpy(copy, end_ - array_bytes_, array_bytes_);
      end_ = copy + array_bytes_;
    }
    sought = {reinterpret_cast<uintptr_t>(end_), element_bytes_, board_.release(), is_first};
    core_.engine().scalar().steps_left = kSteps;
    intercept_accesses(note_access);
    return end_;
  }

  static void note_access(uintptr_t address, size_t bytes) {
    if (address + bytes <= sought.begin || address >= sought.begin + sought.bytes) return;
    const diag::Site site = Core::current().site();
    if (sought.is_first) sought.board->post(site);
    if (site == sought.board->take()) end_trial(kUsed);
  }

  // In a copy.
  static inline struct {
    uintptr_t begin;
    size_t bytes;
    PostedSite* board;
    bool is_first;
  } sought;

  Core& core_;
  std::byte* end_;
  size_t array_bytes_, element_bytes_;
  Shared<PostedSite> board_ = share_with_trials<PostedSite>();
  diag::Site access_;
};

struct EndsMade {
  std::map<diag::Site, uint64_t> counts;
};

// A trial costs milliseconds, so a core tries each place the 1st time, the 16th, the 256th and so on.
bool deserves_trial(Core& core) {
  if (!load_watcher(core) || current_trial() != Trial::None) return false;
  const uint64_t count = ++core.registers<EndsMade>().counts[core.site()];
  return std::has_single_bit(count) && std::countr_zero(count) % 4 == 0;
}

}  // namespace

extern "C" {

[[noreturn]] JUMAR_ENTRY void jumar_hook_out_of_bounds_abort(const Subscript* subscript, uint64_t index) {
  refuse_index(*subscript, index);
}

// The index is not less than the length, and the kernel asks for the address alone. Returns that.
JUMAR_ENTRY void* jumar_hook_end_of_array(const Subscript* subscript, uint64_t index, bool equals_length,
                                          std::byte* address, size_t element_bytes) {
  if (!equals_length) refuse_index(*subscript, index);
  Core& core = Core::current();
  if (bits_of_index(*subscript) > 64 || !deserves_trial(core)) return address;
  EndTrial trial(core, address, index * element_bytes, element_bytes);
  void* const pointer = trial.run();
  if (trial.access()) refuse_index(*subscript, index, trial.access());
  return pointer;
}
}

}  // namespace jumar::machine
