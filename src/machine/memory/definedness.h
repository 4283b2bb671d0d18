// Which bytes of each memory hold a value that the program gave them.
#pragma once

#include <functional>
#include <optional>

#include "isa/instruction.h"
#include "machine/memory/defined_bytes.h"

namespace jumar::machine {

class Core;

// Of the memory that holds `address`, which must be in bounds. On chip it lasts for one block.
DefinedBytes& defined_bytes(const Core& core, Space space, uintptr_t address);

// For each undefined byte of UB from `address` on, its bits that are known all the same: a mask's last byte
// may be half padding. Null if there are none, and they need not be `made`.
uint8_t* known_bits(const Core& core, uintptr_t address, bool made = false);

// Kernel code is about to load bytes of which some are undefined.
struct UndefinedLoad {
  uintptr_t begin, end;
  diag::Site site;
  Space space = Space::GM;
  Pipe pipe = Pipe::S;
  const char* variable = nullptr;  // if it is from one, and not from `space`
  diag::Site declaration;
  // Correct programs make such loads, as in copying a struct with its padding. Only harm is reported.
  bool may_be_innocent = false;
  const char* reason = nullptr;  // if it is from no memory, but the result of an operation
};

class LoadWatcher {
 public:
  // Gives the value that a trial wants in the undefined byte at this address.
  using Filler = std::function<uint8_t(uintptr_t)>;

  // May suspend the core. Returns an empty filler if the bytes are to stay as they are.
  virtual Filler on_undefined_load(const Core& core, const UndefinedLoad& load) = 0;
  virtual void on_thread_access(const Core& core, const isa::Access& access) = 0;
  // The scalar unit is about to read a register that instructions leave a result in.
  virtual void on_result_read(const Core& core, uint64_t& result) = 0;

  bool follows_threads = false;  // whether it wants on_thread_access

 protected:
  ~LoadWatcher() = default;
};

// For the running block; null while nothing checks.
LoadWatcher*& load_watcher(const Core& core);

// Tells the watcher of a load from UB or GM, unless every bit of it is known.
void announce_undefined_load(const Core& core, UndefinedLoad load, isa::AccessKind kind);

// An operation's result is undefined on the chip. Correct code often drops such a value, so trials decide
// whether it does harm. Returns the value for a trial, which `place` varies, and nothing in the real run.
std::optional<uint64_t> undefined_result(const Core& core, diag::Site site, Pipe pipe, const char* reason,
                                         uint64_t place = 0);

// A SIMT thread is about to make this access, which is in bounds. It may suspend the core.
void watch_thread_access(const Core& core, Space space, uintptr_t address, size_t bytes,
                         isa::AccessKind kind);

}  // namespace jumar::machine
