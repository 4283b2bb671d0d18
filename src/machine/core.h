// One core, as API entry points and observers see it. Its scalar unit is a fiber that runs the kernel;
// its pipes are queues, and an instruction runs at once unless its pipe is waiting.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "arch/soc.h"
#include "diag/finding.h"
#include "isa/fence.h"
#include "isa/instruction.h"
#include "jumar/abi/core.h"
#include "machine/observer.h"
#include "machine/state_slots.h"

namespace jumar::machine {

class BufferTable;
class Engine;
class Launch;

class Core {
 public:
  Core(Launch& launch, uint32_t index, uint32_t group, CoreKind kind, uint32_t sub_block);
  ~Core();

  // The core that runs the calling code. Outside a kernel this reports the misuse and exits.
  static Core& current();
  static Core* current_or_null();

  Launch& launch() { return launch_; }
  const Launch& launch() const { return launch_; }
  Arch arch() const { return architecture_.id; }
  const arch::Architecture& architecture() const { return architecture_; }
  bool has(arch::Key feature) const { return architecture_.has(feature); }
  uint32_t index() const { return index_; }              // among the launch's cores
  uint32_t hardware_id() const { return hardware_id_; }  // among the chip's
  uint32_t group() const { return group_; }              // the cores that run one block together
  isa::Origin origin() const { return origin_; }
  CoreKind kind() const { return identity_.kind; }
  const abi::CoreIdentity& identity() const { return identity_; }
  const std::string& name() const { return name_; }
  // Another core of this group, or null. `sub_block` picks among vector cores.
  Core* peer(CoreKind kind, uint32_t sub_block = 0) const;

  // Memory. A buffer that this kind of core lacks is that of the group's other core.
  isa::Place resolve(const abi::Operand& operand) const {
    const bool is_offset = operand.space != Space::GM && operand.address <= UINT32_MAX;
    const uintptr_t address = operand.address + (is_offset ? base_of(operand.space) : 0);
    return {address, operand.length ? address + operand.length : 0, operand.buffer, operand.space};
  }
  uintptr_t base_of(Space space) const { return bases_[index_of(space)]; }
  // The core of this group whose buffer holds the address. Only find_owner may be given another group's.
  Core* find_owner(uintptr_t address) {
    return address - first_slot_ < private_slot_ - first_slot_ ? this : find_other_owner(address);
  }
  Core& owner_of(uintptr_t address) { return *find_owner(address); }
  const Core& owner_of(uintptr_t address) const { return const_cast<Core&>(*this).owner_of(address); }
  BufferTable& buffers() { return *buffers_; }
  const BufferTable& buffers() const { return *buffers_; }

  // Issues an instruction. One that belongs to the other kind of core is skipped in a MIX kernel, as the
  // vendor's API skips it, and is an error elsewhere.
  template <std::derived_from<isa::Instruction> I>
  void issue(I&& instruction) {
    if (!admits(instruction)) return;
    instruction.origin = origin_;
    if (runs_at_once(instruction)) return run_now(instruction);
    enqueue(std::make_unique<I>(std::forward<I>(instruction)));
  }
  // For work that the scalar unit runs natively, such as a vector function: see NativeWork.
  // execute() is not called.
  void retire(isa::Instruction& instruction);
  void fence(const isa::Fence& fence);
  // A Set and its Wait, or a barrier if the pipes are the same, on behalf of Jumar's library.
  void order(Pipe from, Pipe to);
  // A fresh id for a flag or a Direct signal, which collides with no user's.
  uint32_t private_flag();
  // Whether an Await on this Direct id would pass without waiting.
  bool has_signal(uint32_t id) const;

  // Lets the pipe finish what was issued to it, before its results are read. This adds no ordering that the
  // checker would count on.
  void drain(Pipe pipe);
  // Suspends the scalar unit until `ready` holds. `waiting_for` goes into a deadlock report.
  void wait_until(const std::function<bool()>& ready, std::string_view waiting_for);
  // Runs `action` while no core runs, in core order, so that its result is the same on any thread count.
  void in_core_order(const std::function<void()>& action);

  // For a check that copies the process: see Scheduler. They only hold the other cores still.
  void between_rounds(const std::function<void()>& action) const;
  void run_alone() const;

  // Accounts for an access by the scalar unit that library code is about to make.
  void scalar_access(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path);
  void flush_data_cache(uintptr_t begin, uintptr_t end);
  // Basic blocks and ops run so far in this launch: a deterministic stand-in for a cycle counter.
  uint64_t steps() const;

  // Mode registers, which outlive the kernel; and state that lasts for one block. Both start as T{}.
  template <class T>
  T& registers() {
    return registers_.get<T>();
  }
  template <class T>
  const T& registers() const {
    return registers_.get<T>();
  }
  template <class T>
  T& block_state() {
    return block_state_.get<T>();
  }
  template <class T>
  const T& block_state() const {
    return block_state_.get<T>();
  }
  // What the checks keep about this block. The kernel never sees it.
  template <class T>
  T& shadow() const {
    return block_state_.get<T>();
  }
  // Zeroed memory that kernel code may dereference, until the block ends.
  void* private_memory(size_t bytes);

  // The user's call that is running now.
  diag::Site site() const { return acting_for_ ? acting_for_ : capture_site(); }
  // While one of these lives, site() is `call`: the core works on behalf of that call, maybe another core's.
  // Its instructions get `origin`.
  class ActingFor {
   public:
    ActingFor(Core& core, diag::Site call, isa::Origin origin = isa::Origin::User)
        : core_(core),
          before_(std::exchange(core.acting_for_, call)),
          origin_before_(std::exchange(core.origin_, origin)) {}
    ActingFor(const ActingFor&) = delete;
    ~ActingFor() {
      core_.acting_for_ = before_;
      core_.origin_ = origin_before_;
    }

   private:
    Core& core_;
    diag::Site before_;
    isa::Origin origin_before_;
  };
  diag::FindingLog& findings() const { return findings_; }

  // Findings at the user's current call. Repeats of one format string at one site are counted.
  template <class... Args>
  [[gnu::cold, gnu::noinline]] diag::FindingDraft report(FindingKind kind, Severity severity,
                                                         fmt::format_string<const Args&...> message,
                                                         const Args&... args) {
    const fmt::string_view rule = message;
    return findings_.add(kind, severity, {{rule.data(), rule.size()}, site(), {}}, name_, message, args...);
  }
  template <class... Args>
  [[gnu::cold, gnu::noinline]] diag::FindingDraft error(FindingKind kind,
                                                        fmt::format_string<const Args&...> message,
                                                        const Args&... args) {
    return report(kind, Severity::Error, message, args...);
  }
  template <class... Args>
  [[gnu::cold, gnu::noinline]] diag::FindingDraft warning(FindingKind kind,
                                                          fmt::format_string<const Args&...> message,
                                                          const Args&... args) {
    return report(kind, Severity::Warning, message, args...);
  }
  // Reports a parameter outside [low, high]; returns whether it is inside.
  bool check_range(const char* api, const char* parameter, int64_t value, int64_t low, int64_t high);
  // These name the gap and end the launch. The first is Jumar's, the second the chip's.
  [[noreturn]] void unsupported(std::string_view what);
  [[noreturn]] void not_on_this_chip(std::string_view what, std::string_view instead = {});
  // Ends the launch after a finding that it cannot survive.
  [[noreturn]] void abort_launch() const;

  // Kernel output, which reaches stdout in core order.
  void print(std::string_view text);
  // Adds to a figure of this launch's report, such as "matmul_messages.iterate".
  void count(std::string_view counter, uint64_t amount = 1);

  Engine& engine() { return *engine_; }
  const Engine& engine() const { return *engine_; }
  uintptr_t stack_top() const;

 private:
  friend class Launch;
  friend class Scheduler;

  void begin_block(uint32_t block);
  Core* find_other_owner(uintptr_t address);
  diag::Site capture_site() const;
  bool admits(const isa::Instruction& instruction);
  bool runs_at_once(const isa::Instruction& instruction);
  void run_now(isa::Instruction& instruction);
  void enqueue(std::unique_ptr<isa::Instruction> instruction);

  Launch& launch_;
  const arch::Architecture& architecture_;
  uint32_t index_;
  uint32_t group_;
  abi::CoreIdentity identity_;
  std::string name_;
  uint32_t hardware_id_;
  std::array<uintptr_t, kSpaceCount> bases_{};
  StateSlots& registers_;
  mutable StateSlots block_state_;  // each is made on first use
  uintptr_t first_slot_ = 0;        // the slots of its own buffers run from here to the private one
  uintptr_t private_slot_ = 0, private_end_ = 0;
  uintptr_t kernel_frame_ = 0;  // the frames above it are the scheduler's, and the same for every site
  size_t private_bytes_used_ = 0;
  uint32_t next_private_flag_ = 0;
  diag::Site acting_for_;
  isa::Origin origin_ = isa::Origin::User;
  mutable diag::FindingLog findings_;
  std::string output_;
  std::map<std::string, uint64_t, std::less<>> counters_;
  std::unique_ptr<BufferTable> buffers_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace jumar::machine
