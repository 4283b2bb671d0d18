// Where in the user's program something happened: an interned call stack, symbolised only for reports.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace jumar::diag {

struct Site {
  uint32_t id = 0;  // 0 is nowhere. Ids depend on thread timing, so they must not order anything shown.

  explicit operator bool() const { return id != 0; }
  auto operator<=>(const Site&) const = default;
};

// The call stack of the caller, found by frame pointers, which are followed while below `stack_top`.
Site capture_site(uintptr_t stack_top);

// Tells apart the call stacks between `frame`, the address of a live frame, and `stack_top`.
uint64_t hash_stack(const void* frame, uintptr_t stack_top);

// The call stack of host code, which may have no frame pointers. A thousand times slower.
Site capture_host_site();

Site intern_site(std::span<const uintptr_t> return_addresses);

// A script has lines in place of return addresses. The thread's current one ends each host site of its own.
struct ScriptLine {
  std::string file;
  int line;
};
Site intern_script_line(const std::string& file, int line);
// Null if this is an address.
const ScriptLine* script_line_at(uintptr_t frame);
Site script_site();
void set_script_site(Site site);

// Return addresses, innermost first. They include libjumar's own frames.
std::vector<uintptr_t> frames_of(Site site);

// Every site seen so far but those of scripts, which tells the lines that ran.
std::vector<Site> all_sites();

// Remembers, for the rest of the process, that some launch needed the fence at this site.
void mark_needed(Site site);
bool is_needed(Site site);

}  // namespace jumar::diag
