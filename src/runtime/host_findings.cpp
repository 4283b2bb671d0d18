#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "jumar/abi/host.h"
#include "machine/memory/global_memory.h"
#include "runtime/session.h"

namespace jumar::abi {

void report_on_host(Severity severity, const char* format, ...) {
  runtime::Session& session = runtime::Session::instance();
  const std::scoped_lock lock(machine::GlobalMemory::instance().device_lock());
  const diag::FindingDraft draft = session.host_findings().count(FindingKind::BadParameter, severity,
                                                                 {format, diag::capture_host_site(), {}}, "");
  if (!draft) return;
  std::array<char, 1024> message{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  draft->message = message.data();
  session.save_host_findings();
}

}  // namespace jumar::abi
