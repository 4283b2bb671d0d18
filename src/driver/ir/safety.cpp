#include "driver/ir/safety.h"

#include "driver/system/text.h"

namespace jumar::driver::ir {
namespace {

constexpr int kMostCalls = 100;

bool is_constructor(std::string_view mangled) {
  return std::ranges::any_of(std::array{"C1E", "C2E", "C1I", "C2I", "CI1", "CI2"},
                             [&](const char* mark) { return contains(mangled, mark); });
}

bool has_any(std::string_view unwritten) { return unwritten.find('\1') != unwritten.npos; }

// Returns whether `joined` has changed.
bool join(std::string& joined, const std::string& other) {
  const std::string before = joined;
  joined.resize(other.size());
  std::ranges::transform(joined, other, joined.begin(), std::bit_or<char>());
  return joined != before;
}

}  // namespace

const FunctionUses& Safety::uses_in(const Function& function) {
  return uses_.try_emplace(&function, module_, layouts_, function).first->second;
}

bool Safety::is_written_first(const Function& function, std::string_view variable, const Layout& layout) {
  Unwritten unwritten = layout.data_bytes();
  calls_left_ = kMostCalls;
  return !has_any(unwritten) || follow(function, variable, 0, unwritten);
}

// Visits blocks until their states settle. A path ends as soon as all is written, which is mostly at once.
bool Safety::follow(const Function& function, std::string_view root, size_t base, Unwritten& unwritten) {
  const FunctionUses& found = uses_in(function);
  const auto entry = found.uses.find(root);
  if (entry == found.uses.end()) return true;
  const std::vector<Use>& uses = entry->second;

  const size_t first = uses.front().kind == Use::Begin ? uses.front().block : 0;
  std::map<size_t, Unwritten> at_start{{first, unwritten}};
  std::ranges::fill(unwritten, 0);
  for (std::set<size_t> pending{first}; !pending.empty();) {
    const size_t block = pending.extract(pending.begin()).value();
    Unwritten state = at_start[block];
    for (const Use& use : std::ranges::equal_range(uses, block, {}, &Use::block))
      if (has_any(state) && !apply(use, base, state)) return false;
    if (!has_any(state)) continue;
    if (found.returns.contains(block)) join(unwritten, state);
    for (const size_t next : found.successors[block])
      if (join(at_start[next], state)) pending.insert(next);
  }
  return true;
}

bool Safety::apply(const Use& use, size_t base, Unwritten& unwritten) {
  const size_t size = unwritten.size(), begin = std::min(base + use.offset, size),
               bytes = std::min(use.bytes, size - begin);
  const auto write = [&] {
    if (!use.is_vague) unwritten.replace(begin, bytes, bytes, 0);
    return true;
  };
  const bool is_written = !use.is_unchecked && !has_any(std::string_view(unwritten).substr(begin, bytes));
  switch (use.kind) {
    case Use::Begin: return true;
    case Use::End: std::ranges::fill(unwritten, 0); return true;
    case Use::Load: return is_written;
    case Use::Store: return write();
    case Use::Repeat:
      for (size_t at = begin + bytes; !use.is_vague && at < std::min(base + use.until, size); ++at)
        unwritten[at] &= unwritten[at - bytes];
      return true;
    case Use::Escape: return false;
    case Use::Argument: break;
  }
  // A reference stands for its object alone.
  if (bytes != 0 && is_written) return true;
  // What the API's objects leave unwritten is no fault of the program's.
  const Function* callee = module_.find(use.callee);
  const bool is_api = callee ? !is_users_(*callee) : use.callee.starts_with("@_ZN5jumar");
  if (is_api && (use.is_result || (use.position == 0 && is_constructor(use.callee)))) return write();
  return callee && !use.is_vague && use.position < callee->parameters.size() && --calls_left_ > 0 &&
         follow(*callee, callee->parameters[use.position], begin, unwritten);
}

bool Safety::stays_inside(const Function& function, std::string_view array, const Layout& layout) {
  calls_left_ = kMostCalls;
  return fits(function, array, layout.bytes);
}

bool Safety::fits(const Function& function, std::string_view root, size_t room) {
  const FunctionUses& found = uses_in(function);
  const auto entry = found.uses.find(root);
  return entry == found.uses.end() || std::ranges::all_of(entry->second, [&](const Use& use) {
           if (use.kind == Use::Escape || use.is_unchecked || use.offset + use.bytes > room) return false;
           if (use.kind != Use::Argument) return true;
           // No hook sees what the library does, and the API keeps within a reference.
           const Function* callee = module_.find(use.callee);
           if (!callee) return use.callee.starts_with("@_ZN5jumar");
           if (!is_users_(*callee) && use.bytes != 0 && (use.is_vague || use.bytes < room)) return true;
           return !use.is_vague && use.position < callee->parameters.size() && --calls_left_ > 0 &&
                  fits(*callee, callee->parameters[use.position], room - use.offset);
         });
}

}  // namespace jumar::driver::ir
