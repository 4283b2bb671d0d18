#include "machine/core.h"

#include <cstdio>
#include <cstring>

#include "machine/launch.h"
#include "machine/memory/buffer_table.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/modes.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

bool is_paired(const Launch& launch) {
  return launch.spec().type == abi::KernelType::Mix11 || launch.spec().type == abi::KernelType::Mix12;
}

uint32_t hardware_id_of(const Launch& launch, uint32_t group, CoreKind kind, uint32_t sub_block) {
  const arch::Architecture& chip = arch::architecture(launch.spec().soc->arch);
  const uint32_t cluster = chip.cores_per_cluster(), vectors = chip.vector_cores_per_cube;
  if (kind != CoreKind::Vector) return group * cluster;
  return is_paired(launch) ? group * cluster + 1 + sub_block
                           : group / vectors * cluster + 1 + group % vectors;
}

}  // namespace

Core::Core(Launch& launch, uint32_t index, uint32_t group, CoreKind kind, uint32_t sub_block)
    : launch_(launch),
      architecture_(arch::architecture(launch.spec().soc->arch)),
      index_(index),
      group_(group),
      identity_{group, launch.spec().blocks, sub_block,
                kind == CoreKind::Vector && launch.spec().type == abi::KernelType::Mix12 ? 2U : 1U, kind},
      hardware_id_(hardware_id_of(launch, group, kind, sub_block)),
      registers_((*launch.spec().registers)[hardware_id_]) {
  const char* prefix = kind == CoreKind::Cube ? "aic" : kind == CoreKind::Vector ? "aiv" : "core";
  name_ = fmt::format("{}{}", prefix, group * identity_.sub_blocks + sub_block);

  OnChipMemory& memory = OnChipMemory::instance();
  const uint32_t cube = hardware_id_ - hardware_id_ % architecture_.cores_per_cluster();
  for (size_t slot = index_of(Space::UB); slot < kSpaceCount; ++slot) {
    const auto space = static_cast<Space>(slot);
    const bool shared = space == Space::SSBuf && is_paired(launch);
    const bool own = arch::has_space(kind, space) && (!shared || hardware_id_ == cube);
    const uint32_t owner = own ? hardware_id_ : space == Space::UB ? cube + 1 : cube;
    bases_[slot] = memory.buffer(owner, space, own ? architecture_.capacity(space) : 0);
  }
  private_slot_ = memory.private_slot(hardware_id_);
  private_end_ = private_slot_ + memory.private_bytes();
  kernel_frame_ = stack_top();
  first_slot_ = memory.first_slot(hardware_id_);
  engine_ = std::make_unique<Engine>(*this, private_slot_, memory.private_bytes());
  if (launch_.spec().keeps_infinity) registers<Modes>().control |= Modes::kKeepsInfinity;
}

Core::~Core() = default;

Core* Core::current_or_null() { return Scheduler::running_core(); }

Core& Core::current() {
  if (Core* core = Scheduler::running_core()) return *core;
  std::fputs("jumar: host code called a kernel API; launch the kernel with <<<...>>>\n", stderr);
  std::exit(2);
}

void Core::begin_block(uint32_t block) {
  identity_.block = block;
  block_state_.clear();
  private_bytes_used_ = 0;
  next_private_flag_ = Engine::kFirstPrivateFlag;
  buffers_ = std::make_unique<BufferTable>();
  engine_->begin_block();
}

Core* Core::peer(CoreKind kind, uint32_t sub_block) const {
  for (const auto& core : launch_.cores_of(group_))
    if ((core->kind() == kind || core->kind() == CoreKind::Coupled) && core->identity_.sub_block == sub_block)
      return core.get();
  return nullptr;
}

Core* Core::find_other_owner(uintptr_t address) {
  const auto location = OnChipMemory::instance().locate(address);
  if (!location) return nullptr;
  for (const auto& core : launch_.cores_of(group_))
    if (core->hardware_id_ == location->hardware_id) return core.get();
  return nullptr;
}

// An instruction belongs to the core that has its pipe and its on-chip source, or else its destination.
bool Core::admits(const isa::Instruction& instruction) {
  const isa::Access* deciding = nullptr;
  for (const isa::Access& access : instruction.footprint)
    if (access.place.space != Space::GM && (!deciding || (access.reads() && !deciding->reads())))
      deciding = &access;
  if (arch::has_pipe(kind(), instruction.pipe) &&
      (!deciding || arch::has_space(kind(), deciding->place.space)))
    return true;
  if (kind() == CoreKind::Coupled) not_on_this_chip(instruction.name);
  if (launch_.group_size() == 1) {
    const bool cube = kind() == CoreKind::Cube;
    warning(FindingKind::BadParameter,
            "`{}` does nothing here: it needs a {} core, and this kernel runs on {} cores only",
            instruction.name, cube ? "vector" : "cube", cube ? "cube" : "vector")
        .fix("declare the kernel `__mix__(1, 2)`");
  }
  return false;
}

bool Core::runs_at_once(const isa::Instruction& instruction) { return engine_->runs_at_once(instruction); }
void Core::run_now(isa::Instruction& instruction) { engine_->run_now(instruction); }
void Core::enqueue(std::unique_ptr<isa::Instruction> instruction) {
  engine_->enqueue(std::move(instruction));
}

void Core::retire(isa::Instruction& instruction) {
  instruction.rerunnable = false;
  if (admits(instruction)) engine_->run_now(instruction, true);
}

// Like instructions, fences on pipes that this kind of core lacks are skipped.
void Core::fence(const isa::Fence& fence) {
  if (arch::has_pipe(kind(), fence.from) && arch::has_pipe(kind(), fence.to)) engine_->fence(fence);
}

void Core::order(Pipe from, Pipe to) {
  constexpr auto kOrigin = isa::FenceOrigin::Library;
  constexpr uint32_t kId = Engine::kFirstPrivateFlag - 1;
  if (from == to) return fence({isa::FenceKind::Barrier, from, to, 0, kOrigin});
  fence({isa::FenceKind::SetFlag, from, to, kId, kOrigin});
  fence({isa::FenceKind::WaitFlag, from, to, kId, kOrigin});
}

uint32_t Core::private_flag() { return next_private_flag_++; }

bool Core::has_signal(uint32_t id) const {
  return !launch_.scheduler().signals().counter(*this, {.kind = isa::FenceKind::Await, .id = id}).empty();
}

void Core::drain(Pipe pipe) {
  engine_->settle(pipe);
  engine_->effects().before_reading_results(pipe);
}

void Core::wait_until(const std::function<bool()>& ready, std::string_view waiting_for) {
  engine_->wait_until(ready, waiting_for);
}

void Core::in_core_order(const std::function<void()>& action) {
  launch_.scheduler().in_core_order(*this, action);
}

void Core::between_rounds(const std::function<void()>& action) const {
  launch_.scheduler().between_rounds(*launch_.cores()[index_], action);
}

void Core::run_alone() const { launch_.scheduler().run_alone(*launch_.cores()[index_]); }

void Core::scalar_access(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path) {
  engine_->scalar().access_once(address, bytes, kind, path);
}

void Core::flush_data_cache(uintptr_t begin, uintptr_t end) {
  engine_->scalar().flush_data_cache();
  const Op op = engine_->next_op(site());
  for (Observer* observer : launch_.observers()) observer->on_cache_flush(*this, op, begin, end);
}

uint64_t Core::steps() const { return engine_->steps(); }

void* Core::private_memory(size_t bytes) {
  const size_t offset = OnChipMemory::kStackTop + private_bytes_used_;
  if (bytes > OnChipMemory::instance().heap_end() - offset)
    unsupported("this much memory private to one core");
  private_bytes_used_ += (bytes + 63) / 64 * 64;
  return std::memset(reinterpret_cast<void*>(private_slot_ + offset), 0, bytes);
}

uintptr_t Core::stack_top() const { return private_slot_ + OnChipMemory::kStackTop; }

// Stacks that the library makes, as for SIMT threads, lie in the private slot too.
diag::Site Core::capture_site() const {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (frame < private_slot_ || frame >= private_end_) return {};
  return diag::capture_site(frame < stack_top() ? kernel_frame_ : private_end_);
}

bool Core::check_range(const char* api, const char* parameter, int64_t value, int64_t low, int64_t high) {
  if (value >= low && value <= high) return true;
  findings_.add(FindingKind::BadParameter, Severity::Error, {parameter, site(), {}}, name_,
                "`{}` of `{}` is {}, outside its range of {} to {}", parameter, api, value, low, high);
  return false;
}

void Core::unsupported(std::string_view what) {
  error(FindingKind::Unsupported, "Jumar does not support {}", what);
  abort_launch();
}

void Core::not_on_this_chip(std::string_view what, std::string_view instead) {
  error(FindingKind::BadParameter, "{} does not have {}", arch(), what).fix(instead);
  abort_launch();
}

void Core::abort_launch() const { launch_.scheduler().abort(*launch_.cores()[index_]); }

void Core::print(std::string_view text) {
  constexpr size_t kMostHeldBack = 1 << 20;
  output_ += text;
  if (output_.size() < kMostHeldBack) return;
  // A step for each byte, or an endless loop would print some hundred gigabytes before its budget ran out.
  engine_->scalar().steps_left -= static_cast<int64_t>(output_.size());
  launch_.scheduler().park(*this);
}

void Core::count(std::string_view counter, uint64_t amount) {
  auto entry = counters_.find(counter);
  if (entry == counters_.end()) entry = counters_.emplace(counter, 0).first;
  entry->second += amount;
}

}  // namespace jumar::machine
