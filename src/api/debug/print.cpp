#include <cstdio>
#include <cstdlib>

#include "api/debug/format.h"
#include "machine/core.h"

namespace jumar::abi {

using machine::Core;

int print(const Message& message) {
  Core& core = Core::current();
  const api::Formatted formatted = api::format_message(message);
  if (!formatted.fault.empty()) {
    core.warning(FindingKind::BadParameter, "in the format of `printf`, {}", formatted.fault)
        .fix("give %f a floating-point value, %s a string, and %d, %u or %x an integer");
  }
  core.print(formatted.text);
  return static_cast<int>(formatted.text.size());
}

void fail_assertion(const char* condition, const char* file, unsigned line, const char* function,
                    const Message& message) {
  std::string detail = api::format_message(message).text;
  if (detail.ends_with('\n')) detail.pop_back();
  const std::string text = fmt::format("{}:{}: {}: Assertion `{}' failed.{}{}\n", file, line, function,
                                       condition, detail.empty() ? "" : " ", detail);
  Core* core = Core::current_or_null();
  if (!core) {
    std::fputs(text.c_str(), stderr);
    std::abort();
  }
  core->print("[ASSERT] " + text);
  diag::FindingDraft finding = core->error(FindingKind::Assertion, "assertion `{}` failed", condition);
  if (!detail.empty()) finding.note(detail);
  core->abort_launch();
}

void trap() {
  Core& core = Core::current();
  core.error(FindingKind::Assertion, "the kernel stopped itself with a trap");
  core.abort_launch();
}

// A reading takes a cycle itself, so that no interval is empty.
uint64_t cycle() {
  struct Readings {
    uint64_t count = 0;
  };
  Core& core = Core::current();
  return core.steps() + ++core.block_state<Readings>().count;
}

void print_time_stamp(uint32_t label) {
  Core& core = Core::current();
  core.print(
      fmt::format("descId is {}, rsv is 0, timeStamp is {}, pcPtr is 0, entry is 0.\n", label, cycle()));
}

uint64_t program_counter() { return reinterpret_cast<uintptr_t>(__builtin_return_address(0)); }

}  // namespace jumar::abi

void jumar_assert_fail(const char* condition, const char* file, unsigned line,
                       const char* function) noexcept {
  jumar::abi::fail_assertion(condition, file, line, function, {});
}
