// A caching allocator, as torch has for every device. A freed block goes to the next tensor of its size on
// the same stream at once, since that stream's commands are in order. The block keeps its history, so another
// stream that still uses it races with the new tensor.
#include "runtime/framework/allocator.h"

#include <list>
#include <utility>

#include "jumar/abi/framework.h"
#include "machine/memory/global_memory.h"
#include "runtime/acl/host_call.h"
#include "runtime/device/commands.h"
#include "runtime/device/pinned_memory.h"

namespace jumar::abi::framework {
namespace {

using namespace runtime;
using machine::GlobalMemory;

// The host's memory is smaller than a device's, so the oldest blocks go back to it.
constexpr size_t kMostCachedBytes = size_t{1} << 30, kMostCachedBlocks = 2048;

struct Lent {
  std::shared_ptr<Stream> stream;
  size_t capacity;
  std::weak_ptr<Graph> graph;  // that was capturing when it was allocated
  bool has_other_streams = false;
};

struct Cached {
  void* memory;
  std::shared_ptr<Stream> stream;
  size_t capacity;
};

struct Cache {
  std::map<void*, Lent> lent;
  std::list<Cached> cached;  // the newest first
  std::map<std::pair<const Stream*, size_t>, std::vector<std::list<Cached>::iterator>> by_size;
  size_t cached_bytes = 0;
  std::map<int, MemoryUse> uses;
};

// Never destroyed: tensors may outlive it.
Cache& cache() {
  static auto& blocks = *new Cache;
  return blocks;
}

size_t capacity_for(size_t bytes) {
  const size_t unit = bytes <= size_t{1} << 20 ? 512 : size_t{512} << 10;
  return (bytes + unit - 1) / unit * unit;
}

MemoryUse& use_of(const Stream& stream) { return cache().uses[stream.context->device->id]; }

void give_back(void* memory, const Stream& stream, size_t capacity) {
  forget_history(reinterpret_cast<uintptr_t>(memory));
  GlobalMemory::instance().unmap(memory, capacity);
  use_of(stream).reserved -= capacity;
}

Cached take(std::list<Cached>::iterator block) {
  const auto same_size = cache().by_size.find({block->stream.get(), block->capacity});
  std::erase(same_size->second, block);
  if (same_size->second.empty()) cache().by_size.erase(same_size);
  cache().cached_bytes -= block->capacity;
  Cached taken = std::move(*block);
  cache().cached.erase(block);
  return taken;
}

void shrink_cache(size_t most_bytes, size_t most_blocks) {
  while (cache().cached_bytes > most_bytes || cache().cached.size() > most_blocks) {
    const Cached oldest = take(std::prev(cache().cached.end()));
    give_back(oldest.memory, *oldest.stream, oldest.capacity);
  }
}

// The adversary may be holding back a launch that uses the memory.
void run_held_back_commands() {
  run_until([] { return !has_queued_commands(); }, 0);
}

}  // namespace

void* allocate(size_t bytes, aclrtStream handle) {
  HostCall call("allocate", diag::script_site());
  Stream* const stream = working_stream() ? working_stream() : call.stream(handle);
  if (!stream || bytes > GlobalMemory::kCapacity) return nullptr;
  const size_t capacity = capacity_for(bytes);
  const int device = stream->context->device->id;
  const auto same_size = cache().by_size.find({stream, capacity});
  MemoryUse& use = use_of(*stream);
  void* memory = nullptr;
  // A graph may be replayed on any stream, so it gets blocks that have no history.
  if (same_size != cache().by_size.end() && !stream->capture) {
    memory = take(same_size->second.back()).memory;
  } else if (GlobalMemory::instance().bytes_in_use(device) + bytes <= GlobalMemory::kCapacity &&
             (memory = GlobalMemory::instance().map(capacity))) {
    use.most_reserved = std::max(use.most_reserved, use.reserved += capacity);
  }
  if (!memory) return nullptr;
  machine::Allocation& tensor = GlobalMemory::instance().add(memory, bytes, call.site(), device);
  tensor.is_tensor = true;
  tensor.fresh_until_launch = Session::instance().launches() + 1;
  use.most_allocated = std::max(use.most_allocated, use.allocated += capacity);
  cache().lent[memory] = {stream->shared_from_this(), capacity, stream->capture};
  return memory;
}

void release(void* memory) {
  const DeviceLock lock;
  const auto lent = cache().lent.find(memory);
  if (const std::shared_ptr<Graph> graph = std::exchange(lent->second.graph, {}).lock())
    return graph->kept.emplace_back(memory, release), void();
  if (!working_stream()) run_held_back_commands();
  const Lent block = std::move(cache().lent.extract(lent).mapped());
  GlobalMemory::instance().remove(memory);
  use_of(*block.stream).allocated -= block.capacity;
  if (block.has_other_streams) return give_back(memory, *block.stream, block.capacity);
  cache().cached.push_front({memory, block.stream, block.capacity});
  cache().by_size[{block.stream.get(), block.capacity}].push_back(cache().cached.begin());
  cache().cached_bytes += block.capacity;
  shrink_cache(kMostCachedBytes, kMostCachedBlocks);
}

void record_stream(void* memory, aclrtStream stream) {
  const DeviceLock lock;
  if (const auto lent = cache().lent.find(memory); lent != cache().lent.end())
    lent->second.has_other_streams |= lent->second.stream->handle != stream;
}

void empty_cache() {
  const DeviceLock lock;
  shrink_cache(0, 0);
}

MemoryUse memory_use(int device, bool reset_peaks) {
  const DeviceLock lock;
  MemoryUse& use = cache().uses[device];
  if (reset_peaks) use = {use.allocated, use.allocated, use.reserved, use.reserved};
  return use;
}

bool is_pinned(const void* memory) {
  const DeviceLock lock;
  return PinnedMemory::instance().find(reinterpret_cast<uintptr_t>(memory)) != nullptr;
}

void release_pinned(void* memory) {
  HostCall call("release");
  run_held_back_commands();
  forget_history(reinterpret_cast<uintptr_t>(memory));
  PinnedMemory::instance().release(*PinnedMemory::instance().find(reinterpret_cast<uintptr_t>(memory)),
                                   call.site());
}

}  // namespace jumar::abi::framework

bool jumar::runtime::is_cached_for(const Stream& stream, const void* memory, size_t bytes) {
  return std::ranges::any_of(abi::framework::cache().cached, [&](const abi::framework::Cached& block) {
    return block.memory == memory && block.stream.get() == &stream && block.capacity >= bytes;
  });
}
