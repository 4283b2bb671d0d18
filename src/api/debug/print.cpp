#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "api/debug/format.h"
#include "api/debug/room.h"
#include "jumar/numbers/multiples.h"
#include "machine/core.h"
#include "machine/duties.h"

namespace jumar::abi {

using machine::Core;

int print(const Message& message) {
  Core& core = Core::current();
  const api::Formatted formatted = api::format_message(message);
  if (!formatted.fault.empty()) {
    core.warning(FindingKind::BadParameter, "in the format of `printf`, {}", formatted.fault)
        .fix("give %f a floating-point value, %s a string, and %d, %u or %x an integer");
  }
  if (!formatted.unlisted.empty())
    core.warning(FindingKind::BadParameter, "the manual does not list {} for `printf`", formatted.unlisted);
  constexpr size_t kMostBytes = size_t{32} << 10, kHeaderBytes = 32, kWordBytes = 8;
  const size_t bytes = std::strlen(message.format) + 1 + kWordBytes * message.count + formatted.string_bytes;
  api::use_debug_room(core, kHeaderBytes + round_up(bytes, kWordBytes));
  if (bytes > kMostBytes)
    core.warning(FindingKind::Capacity, "a chip prints nothing for a `printf` of {} bytes: the limit is {}",
                 bytes, kMostBytes);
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

void mark_trace(bool starts, uint32_t id, uint32_t pipe) {
  static constexpr machine::Duty kStop{FindingKind::BadParameter, Severity::Warning,
                                       "this `TRACE_START` has no `TRACE_STOP`",
                                       "stop it on the same core, with the same arguments"};
  Core& core = Core::current();
  auto& duties = core.block_state<machine::Duties>();
  const uint64_t subject = uint64_t{pipe} << 32 | id;
  if (starts)
    duties.begin(kStop, subject, core.site());
  else if (!duties.end(kStop, subject))
    core.warning(FindingKind::BadParameter, "this `TRACE_STOP` has no `TRACE_START` on its core");
}

uint64_t program_counter() { return reinterpret_cast<uintptr_t>(__builtin_return_address(0)); }

}  // namespace jumar::abi

void jumar_assert_fail(const char* condition, const char* file, unsigned line,
                       const char* function) noexcept {
  jumar::abi::fail_assertion(condition, file, line, function, {});
}
