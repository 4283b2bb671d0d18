// What the back end of a framework, such as torch's "npu", needs of a device beyond acl.
#pragma once

#include "acl/acl_rt.h"
#include "jumar/abi/types.h"

namespace jumar::abi::framework {

// The elements of a tensor. Strides count elements.
struct View {
  void* data;
  size_t element_bytes, rank;
  const int64_t *sizes, *strides;
};

// `count` must outlive the view.
inline View bytes_at(void* memory, const int64_t& count) {
  static constexpr int64_t kAdjacent = 1;
  return {memory, 1, 1, &count, &kAdjacent};
}

// Between these calls the thread does the work of the stream. All that it does is ordered as that stream's
// commands are, and the host learns nothing from it. The calls may nest.
extern "C" JUMAR_ENTRY void jumar_begin_work(aclrtStream stream);
extern "C" JUMAR_ENTRY void jumar_end_work();
// Findings on the thread's next calls point at the line of Python that it is running.
JUMAR_ENTRY void note_script_line();

// An operator that runs on the CPU, within such work, announces each of its tensors. They may be in device
// memory or in pinned memory. Returns whether every element is defined.
JUMAR_ENTRY bool access(const char* operation, const View& view, bool writes);
// These have a flag for each element, in row-major order. No flags mean that all are defined.
JUMAR_ENTRY void find_undefined(const View& view, bool* undefined);
JUMAR_ENTRY void set_undefined(const View& view, const bool* undefined, bool was_computed);
// The host gets these elements.
JUMAR_ENTRY void receive(const char* operation, const View& view);
// The operator has used pinned memory, and the host does not wait for it.
JUMAR_ENTRY void leave_pending(const char* operation, const View& view, bool written);

// Adds the function to the graph that the stream is capturing. `drop` is called when the graph goes.
JUMAR_ENTRY void capture(aclrtStream stream, void (*run)(void*), void (*drop)(void*), void* data);

// A caching allocator. The memory is undefined, and has exactly these bounds. Null if there is no room.
JUMAR_ENTRY void* allocate(size_t bytes, aclrtStream stream);
JUMAR_ENTRY void release(void* memory);
// The memory is not given out again while that stream may still use it.
JUMAR_ENTRY void record_stream(void* memory, aclrtStream stream);
JUMAR_ENTRY void empty_cache();

struct MemoryUse {
  uint64_t allocated, most_allocated, reserved, most_reserved;
};
JUMAR_ENTRY MemoryUse memory_use(int device, bool reset_peaks);

JUMAR_ENTRY bool is_pinned(const void* memory);
// For memory from aclrtMallocHost. The framework keeps it until its copies are done, so this is no race.
JUMAR_ENTRY void release_pinned(void* memory);

// While more of these calls say true than false, launches go through the timing model.
JUMAR_ENTRY void time_launches(bool on);
// The modelled time at which its stream reached the event.
JUMAR_ENTRY double modelled_milliseconds(aclrtEvent event);

}  // namespace jumar::abi::framework
