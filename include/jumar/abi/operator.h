// What a kernel with no `main` needs from libjumar: its tiling key, and a way to run from a unit test.
#pragma once

#include "jumar/abi/launch.h"

namespace jumar::abi {

// The key of later launches, and of the running one. It starts as 0.
JUMAR_ENTRY void set_tiling_key(uint64_t key);
JUMAR_ENTRY uint64_t tiling_key();

// Each of the kernel's tiling macros calls one of these.
namespace tiling {
JUMAR_ENTRY void use_macro();
JUMAR_ENTRY void test_key(uint64_t key);
JUMAR_ENTRY void register_none();
JUMAR_ENTRY void register_default();
// `type` is the same address for the same struct.
JUMAR_ENTRY void register_for_keys(const char* condition, const void* type, bool has_default);
JUMAR_ENTRY void check_key_list(uint64_t first, uint64_t second);
}  // namespace tiling

// An operator's kernel, as jumar/operator/loadable.h describes it.
struct OperatorKernel {
  size_t parameters;
  void (*call)(void* const* addresses);
};

// Device memory that the host reads and writes directly, so all of it counts as defined.
JUMAR_ENTRY void* allocate_shared(size_t bytes);
JUMAR_ENTRY void release_shared(void* memory);

// Which cores later calls of run_kernel use. Until this is called, the kernel's own type decides.
enum class Cores : uint8_t { Both, Cube, Vector };
JUMAR_ENTRY void choose_cores(Cores cores);
JUMAR_ENTRY void run_kernel(const LaunchRequest& request);

}  // namespace jumar::abi
