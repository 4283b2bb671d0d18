// Output, assertions and dumps from kernel code.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

// An argument of printf. The chip formats a value by its own type, whatever length the conversion names.
struct PrintArgument {
  enum class Kind : uint8_t { Signed, Unsigned, Real, Text, Pointer };

  Kind kind;
  union {
    uint64_t integer;  // sign-extended if Signed
    double real;
    const volatile void* pointer;
  };
};

struct Message {
  const char* format = "";
  const PrintArgument* arguments = nullptr;
  size_t count = 0;
};

// Returns the number of characters.
JUMAR_ENTRY int print(const Message& message);

// In a kernel this is a finding that ends the launch. On the host it is the C library's failed assert.
[[noreturn]] JUMAR_ENTRY void fail_assertion(const char* condition, const char* file, unsigned line,
                                             const char* function, const Message& message);
[[noreturn]] JUMAR_ENTRY void trap();

struct Dump {
  DataType type;
  uint32_t label;
  uint32_t count;  // elements
  uint32_t rank = 0;
  const uint32_t* shape = nullptr;
};

// Waits for the pipes but orders nothing, so a dump never hides a race.
JUMAR_ENTRY void dump(const Operand& source, const Dump& what);
JUMAR_ENTRY void dump_register(const void* bytes, size_t size, const Dump& what);

// Accesses to these bytes of UB are faults, from the units and of the kinds that are named.
struct Watchpoint {
  struct Unit {
    bool reads, writes;
  };
  uint64_t begin, end;
  Unit scalar, vector, dma;
};
// Null turns the register off.
JUMAR_ENTRY void set_watchpoint(uint32_t index, const Watchpoint* watch);

// The address of the calling code.
JUMAR_ENTRY uint64_t program_counter();

// Counts the core's steps, so it is the same on every run. It is no estimate of time.
JUMAR_ENTRY uint64_t cycle();
JUMAR_ENTRY void print_time_stamp(uint32_t label);

// TRACE_START or TRACE_STOP, which pair up by both numbers.
JUMAR_ENTRY void mark_trace(bool starts, uint32_t id, uint32_t pipe);

}  // namespace jumar::abi

// Stands in for the C library's __assert_fail in device passes.
extern "C" JUMAR_ENTRY void jumar_assert_fail(const char* condition, const char* file, unsigned line,
                                              const char* function) noexcept __attribute__((noreturn));
