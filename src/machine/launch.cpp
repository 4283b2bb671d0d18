#include "machine/launch.h"

#include <cstdio>

#include "machine/core.h"
#include "machine/memory/global_memory.h"
#include "machine/scheduler.h"

__thread jumar::abi::KernelSelector jumar_selector = {};

namespace jumar::machine {
namespace {

using abi::KernelType;

std::vector<CoreKind> kinds_in_group(const LaunchSpec& spec) {
  if (arch::architecture(spec.soc->arch).coupled) return {CoreKind::Coupled};
  switch (spec.type) {
    case KernelType::CubeOnly:
    case KernelType::Mix10: return {CoreKind::Cube};
    case KernelType::Mix11: return {CoreKind::Cube, CoreKind::Vector};
    case KernelType::Mix12: return {CoreKind::Cube, CoreKind::Vector, CoreKind::Vector};
    default: return {CoreKind::Vector};
  }
}

}  // namespace

Launch::Launch(LaunchSpec spec, const Options& options, std::vector<Observer*> observers)
    : spec_(std::move(spec)), options_(options), observers_(std::move(observers)) {
  const std::vector<CoreKind> kinds = kinds_in_group(spec_);
  const uint32_t available = kinds[0] == CoreKind::Vector ? spec_.soc->vector_cores : spec_.soc->cube_cores;
  group_count_ = std::min(spec_.blocks, available);
  group_size_ = kinds.size();
  scheduler_ = std::make_unique<Scheduler>(*this);
  for (uint32_t group = 0; group < group_count_; ++group) {
    for (uint32_t member = 0; member < kinds.size(); ++member)
      cores_.push_back(
          std::make_unique<Core>(*this, cores_.size(), group, kinds[member], member == 2 ? 1 : 0));
  }
  for (const auto& core : cores_) views_.push_back(core.get());
}

Launch::~Launch() = default;

bool Launch::is_mix() const {
  return spec_.type != KernelType::VectorOnly && spec_.type != KernelType::CubeOnly;
}

LaunchResult Launch::run() {
  const std::scoped_lock lock(GlobalMemory::instance().device_lock());
  if (options_.timing_only)
    for (Allocation* allocation : GlobalMemory::instance().allocations()) allocation->begin_skipping();
  for (Observer* observer : observers_) observer->on_launch_begin(*this);
  result_.completed = scheduler_->run();
  for (Observer* observer : observers_) observer->on_launch_end(*this);

  diag::FindingLog findings;
  for (const auto& core : cores_) {
    findings.merge(core->findings_);
    for (const auto& [name, amount] : core->counters_) result_.counters[name] += amount;
  }
  findings.merge(result_.findings);
  result_.findings = std::move(findings);
  return result_;
}

void Launch::flush_output() {
  for (const auto& core : cores_) {
    if (core->output_.empty()) continue;
    std::fwrite(core->output_.data(), 1, core->output_.size(), stdout);
    std::fflush(stdout);
    core->output_.clear();
  }
}

}  // namespace jumar::machine
