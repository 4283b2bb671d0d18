// Whether the host goes on to use a byte is unknown, and correct programs copy out padding that they never
// look at. So the shape of the holes decides: what looks like padding passes in silence.
#include "runtime/acl/received_bytes.h"

#include "runtime/session.h"

namespace jumar::runtime {
namespace {

constexpr uint64_t kBlockBytes = 32;

struct Holes {
  uint64_t count = 0;
  uint64_t bytes = 0;
  uintptr_t first = 0;
  bool only_block_ends = true;  // each is the rest of a block whose start is defined
};

Holes find_holes(const machine::Allocation& allocation, uintptr_t begin, uintptr_t end) {
  Holes holes;
  while ((begin = allocation.defined.first_undefined(begin, end)) < end) {
    const uintptr_t hole_end = allocation.defined.first_defined(begin, end);
    if (holes.count++ == 0) holes.first = begin;
    holes.bytes += hole_end - begin;
    holes.only_block_ends &=
        hole_end - begin < kBlockBytes && (hole_end - allocation.begin) % kBlockBytes == 0;
    begin = hole_end;
  }
  return holes;
}

// A kernel's argument is fetched by a call that the user did not write, and each is a finding of its own.
diag::FindingDraft report(HostCall& call, const machine::Allocation& allocation, const std::string& what) {
  if (allocation.name.empty())
    return allocation.undefined_store ? call.report(FindingKind::Uninitialized, Severity::Warning,
                                                    "receives undefined values: {}", what)
                                      : call.report(FindingKind::Uninitialized, Severity::Warning,
                                                    "receives memory that nothing has written: {}", what);
  return Session::instance().host_findings().add(
      FindingKind::Uninitialized, Severity::Warning, {allocation.name, {}, {}}, "", "`{}` ends with {}: {}",
      allocation.name, allocation.undefined_store ? "undefined values" : "memory that nothing has written",
      what);
}

}  // namespace

void check_received_bytes(HostCall& call, const machine::Allocation& allocation, uintptr_t begin,
                          uintptr_t end) {
  if (!Session::instance().options().check) return;
  const Holes holes = find_holes(allocation, begin, end);
  if (holes.only_block_ends) return;
  const uint64_t bytes = end - begin, offset = holes.first - allocation.begin;
  if (allocation.undefined_store) {
    report(call, allocation,
           fmt::format("{} of {} bytes, the first at offset {}", holes.bytes, bytes, offset))
        .label({allocation.undefined_store, "undefined values are stored here"})
        .label({allocation.undefined_origin, "this reads memory that nothing has written"});
    return;
  }
  // Many holes are a strided result, and a large one is room to spare; one small hole is a forgotten piece.
  const bool forgotten = holes.bytes == bytes || (holes.count == 1 && holes.bytes < bytes / 2);
  if (forgotten)
    report(call, allocation, fmt::format("{} of {} bytes, from offset {}", holes.bytes, bytes, offset))
        .label({allocation.site, "allocated here"})
        .note("on a device these bytes hold whatever was there before");
}

}  // namespace jumar::runtime
