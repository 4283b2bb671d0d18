// What python/jumar/runtime.py calls. Each text lasts until the next call.
#include <mutex>
#include <optional>

#include "jumar/abi/framework.h"
#include "machine/memory/global_memory.h"
#include "report/run_options.h"
#include "runtime/device/device.h"
#include "runtime/device/host_threads.h"
#include "runtime/scratch.h"
#include "runtime/session.h"

namespace {

namespace framework = jumar::abi::framework;
using jumar::runtime::Session;

const char* keep(std::string text) {
  static std::string kept;
  return (kept = std::move(text)).c_str();
}

}  // namespace

extern "C" {

// The path of a folder that goes when this process does, or else a message. A forked process gets its own.
JUMAR_ENTRY const char* jumar_scratch_folder() try {
  return jumar::runtime::scratch_folder().c_str();
} catch (const jumar::base::InputError& error) {
  return keep(error.what());
}

// A script need not choose a device, and its findings speak of torch.
JUMAR_ENTRY void jumar_begin_script() {
  const jumar::runtime::DeviceLock lock;
  jumar::runtime::Devices::instance().default_device = 0;
  jumar::runtime::Devices::instance().is_scripted = true;
}

// Fills in the bounds of the device's allocation that holds array[0], if there is one.
JUMAR_ENTRY int jumar_find_bounds(uintptr_t array[3]) {
  const jumar::runtime::DeviceLock lock;
  const jumar::machine::Allocation* found = jumar::machine::GlobalMemory::instance().find(array[0]);
  if (found) array[1] = found->begin, array[2] = found->end;
  return found != nullptr;
}

// As in abi::framework, for a run of bytes.
JUMAR_ENTRY int jumar_access(const char* operation, void* memory, int64_t bytes, bool writes) {
  const jumar::runtime::DeviceLock lock;
  // A worker has launched the kernel, so this process has not counted it.
  if (auto* tensor = jumar::machine::GlobalMemory::instance().find(reinterpret_cast<uintptr_t>(memory)))
    tensor->fresh_until_launch = 0;
  return framework::access(operation, framework::bytes_at(memory, bytes), writes);
}
JUMAR_ENTRY void jumar_receive(const char* operation, void* memory, int64_t bytes) {
  framework::receive(operation, framework::bytes_at(memory, bytes));
}
JUMAR_ENTRY void jumar_find_undefined(void* memory, int64_t bytes, bool* flags) {
  framework::find_undefined(framework::bytes_at(memory, bytes), flags);
}
JUMAR_ENTRY void jumar_set_undefined(void* memory, int64_t bytes, const bool* flags) {
  framework::set_undefined(framework::bytes_at(memory, bytes), flags, false);
}

// Chooses an architecture or a chip by name, or with null the one that the process started with.
// Returns its facts as JSON, or else a message.
JUMAR_ENTRY const char* jumar_chip(const char* name) try {
  return keep(jumar::report::describe_chip(Session::instance().switch_chip(name != nullptr ? name : "")));
} catch (const jumar::base::InputError& error) {
  return keep(error.what());
}

// The same facts, without choosing the chip. Empty texts leave the choice to the environment.
JUMAR_ENTRY const char* jumar_describe_chip(const char* arch, const char* soc) try {
  jumar::base::Options options = jumar::report::default_options();
  if (*arch || *soc) options.arch = arch, options.soc = soc;
  return keep(jumar::report::describe_chip(*jumar::report::choose_chip(options).soc));
} catch (const jumar::base::InputError& error) {
  return keep(error.what());
}

// What gave the chip that the process started with. jumar_chip has already reported any fault in that.
JUMAR_ENTRY const char* jumar_chip_source() {
  return keep(jumar::report::choose_chip(jumar::report::default_options()).source);
}

JUMAR_ENTRY void jumar_name_chip_source(const char* source) { Session::instance().name_chip_source(source); }

JUMAR_ENTRY int jumar_rewrites() { return jumar::report::default_options().rewrites; }
JUMAR_ENTRY bool jumar_set_profiling(bool on) { return Session::instance().set_profiling(on); }
JUMAR_ENTRY const char* jumar_take_report() { return keep(Session::instance().take_report()); }
JUMAR_ENTRY void jumar_begin_trial() { Session::instance().begin_trial(); }
JUMAR_ENTRY const char* jumar_end_trial() { return keep(Session::instance().end_trial()); }
}
