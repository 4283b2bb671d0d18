#include "runtime/progress.h"

#include <atomic>
#include <chrono>
#include <mutex>

#include "machine/core.h"
#include "machine/launch.h"

namespace jumar::runtime {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How far a block has to go is not known, so the bar counts finished blocks and the figure shows life.
class ProgressLine final : public machine::Observer {
 public:
  Topics topics() const override { return {Topic::Issue}; }

  void on_issue(const machine::Core& core, const machine::Op& op, const isa::Instruction&) override {
    if (op.sequence % kSampleEvery == 0) draw(core.launch(), instructions_ += kSampleEvery);
  }

  void on_block_end(const machine::Core& core) override {
    ++finished_;
    draw(core.launch(), instructions_);
  }

  void on_launch_end(const machine::Launch&) override {
    if (drawn_) std::fputs("\033[K", stderr);
  }

 private:
  // A prime, so that no loop keeps its instructions out of the sample.
  static constexpr uint32_t kSampleEvery = 251;
  static constexpr size_t kWidth = 24;

  void draw(const machine::Launch& launch, uint64_t instructions) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + 200ms;
    drawn_ = true;
    const uint64_t blocks = launch.spec().blocks, done = finished_ / launch.group_size();
    fmt::print(stderr, "\033[Kjumar: [{:<{}}] {}/{} blocks, {}k instructions\r",
               std::string(kWidth * done / blocks, '#'), kWidth, done, blocks, instructions / 1000);
  }

  std::atomic<uint64_t> instructions_ = 0, finished_ = 0;
  std::mutex mutex_;
  Clock::time_point next_draw_ = Clock::now() + 2s;
  bool drawn_ = false;
};

}  // namespace

std::unique_ptr<machine::Observer> make_progress_line() { return std::make_unique<ProgressLine>(); }

}  // namespace jumar::runtime
