// Proves by running that a kernel waits on a word. In a copy of the process the word is put back as it was
// before some stores. A core that waits then goes round and round, making the same accesses to GM each time,
// and stops doing so once it is shown the right store:
//
//   while (flag < 2) {}                 stores 1, 2, 3: goes round on 0 and 1, and leaves on 2
//   for (row : rows) y[row] *= scale;   makes other accesses each time, whatever `scale` holds
//   for (i : million) sum += scale;     goes round on every value, so nothing is proved
#pragma once

#include <bit>

#include "machine/order/flag_words.h"

namespace jumar::machine {

// Watches the core in a copy of the process.
class CoreTrial {
 public:
  // A core that takes longer than this, with no round ending, is stopped.
  static constexpr int64_t kStepsPerRound = 500'000;

  virtual ~CoreTrial() = default;

  // Before each access to GM. Returns whether a round has ended.
  virtual bool note_access(diag::Site site, const isa::Access& access) = 0;
  virtual void note_flush() {}
  virtual void note_block_end() {}

 protected:
  static void mix(uint64_t& hash, uint64_t value) {
    hash = std::rotl((hash ^ value) * 0x9E3779B97F4A7C15U, 29) + 1;
  }
};

class WaitTrial final : public CoreTrial {
 public:
  struct Verdict {
    size_t stores_needed = 0;   // before the core went on: 0 if it never waited
    bool inconclusive = false;  // it went round on every value
    bool failed = false;
    bool never_flushed = false;  // it waited without flushing its data cache
  };

  // Returns nothing in the copy, where `trial` is then set. A load that is known to be a poll needs fewer
  // rounds.
  static std::optional<Verdict> run(const FlagStores& stores, bool is_poll,
                                    std::unique_ptr<CoreTrial>& trial);

  WaitTrial(const FlagStores& stores, uint32_t patience);

  bool note_access(diag::Site site, const isa::Access& access) override;
  void note_flush() override { flushed_ = true; }

 private:
  void show(size_t stores);
  uint8_t verdict() const;

  uintptr_t begin_, end_;
  uint32_t patience_;                // rounds on the oldest value
  std::vector<std::string> values_;  // after no store, after one, and so on
  size_t shown_ = 0;
  diag::Site load_;
  uint32_t rounds_ = 0, accesses_ = 0;
  uint64_t path_ = 0;  // a hash of this round's accesses
  std::optional<uint64_t> waiting_path_;
  bool flushed_ = false, flushes_as_it_waits_ = false;
};

}  // namespace jumar::machine
