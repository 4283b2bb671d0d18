// One run of a kernel on all its cores.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "arch/soc.h"
#include "diag/finding.h"
#include "jumar/abi/launch.h"
#include "machine/observer.h"
#include "machine/options.h"
#include "machine/state_slots.h"

namespace jumar::machine {

class Scheduler;

// The mode registers of a chip's cores, by hardware id.
using ChipRegisters = std::map<uint32_t, StateSlots>;

struct LaunchSpec {
  std::string name;
  const arch::Soc* soc = nullptr;
  abi::KernelType type = abi::KernelType::VectorOnly;
  uint32_t blocks = 1;
  bool auto_sync = true;
  std::string auto_sync_origin;  // where an operator's project sets that, for reports
  bool flushes = false;          // see abi::KernelInfo
  bool calls_simt = false;
  bool keeps_infinity = false;  // the cores start with bit 48 of CTRL set, and so floats do not saturate
  bool is_direct = false;       // by <<<...>>>, and not as an operator or from a unit test
  uint64_t dynamic_ub_bytes = 0;
  std::shared_ptr<ChipRegisters> registers =
      std::make_shared<ChipRegisters>();  // as the last launch left them
  std::function<void(Core&)> body;        // runs once for each block on each of its cores
};

struct LaunchResult {
  bool completed = false;  // false after a deadlock, an endless loop, a wild address or a missing API
  diag::FindingLog findings;
  std::map<std::string, uint64_t> counters;
};

class Launch {
 public:
  Launch(LaunchSpec spec, const Options& options, std::vector<Observer*> observers);
  ~Launch();

  // One launch runs at a time in a process.
  LaunchResult run();

  const LaunchSpec& spec() const { return spec_; }
  const Options& options() const { return options_; }
  bool auto_sync() const { return options_.auto_sync.value_or(spec_.auto_sync); }
  bool is_mix() const;
  // Group by group, the cube core first. Block b runs on group b % group_count().
  const std::vector<std::unique_ptr<Core>>& cores() { return cores_; }
  const std::vector<const Core*>& cores() const { return views_; }
  uint32_t group_count() const { return group_count_; }
  uint32_t group_size() const { return group_size_; }
  std::span<const std::unique_ptr<Core>> cores_of(uint32_t group) {
    return std::span(cores_).subspan(size_t{group} * group_size_, group_size_);
  }
  std::span<const Core* const> cores_of(uint32_t group) const {
    return std::span(views_).subspan(size_t{group} * group_size_, group_size_);
  }
  const std::vector<Observer*>& observers() const { return observers_; }
  // Whether every block ran to its end; meaningful in Observer::on_launch_end.
  bool completed() const { return result_.completed; }
  // For findings that belong to no one core. Use it only while no core runs.
  diag::FindingLog& findings() const { return result_.findings; }

  // What an API family keeps for the launch, starting as T{}. The family sees to it that cores take turns.
  template <class T>
  T& state() {
    const std::scoped_lock lock(state_mutex_);
    return state_.get<T>();
  }

  Scheduler& scheduler() { return *scheduler_; }
  const Scheduler& scheduler() const { return *scheduler_; }

 private:
  friend class Scheduler;

  void flush_output();

  LaunchSpec spec_;
  Options options_;
  std::vector<Observer*> observers_;
  uint32_t group_count_ = 1, group_size_ = 1;
  std::mutex state_mutex_;
  StateSlots state_;
  std::unique_ptr<Scheduler> scheduler_;
  std::vector<std::unique_ptr<Core>> cores_;
  std::vector<const Core*> views_;
  mutable LaunchResult result_;
};

}  // namespace jumar::machine
