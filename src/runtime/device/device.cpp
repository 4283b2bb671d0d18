#include "runtime/device/device.h"

#include <cstdlib>
#include <sstream>

namespace jumar::runtime {
namespace {

constinit thread_local Handle current = nullptr;

// The runtime reads the list up to the first thing that is not a device's number.
int count_visible() {
  const char* list = std::getenv("ASCEND_RT_VISIBLE_DEVICES");
  if (!list || !*list) return Devices::kMost;
  std::istringstream words(list);
  int count = 0;
  for (int id = 0, last = -1; words >> std::noskipws >> id && id > last && id < Devices::kMost; last = id) {
    ++count;
    if (words.get() != ',') break;
  }
  return count;
}

}  // namespace

// Never destroyed: the destructors of a user's globals may call the API.
Devices& Devices::instance() {
  static auto& devices = *new Devices;
  return devices;
}

Devices::Devices() {
  for (int id = 0, count = count_visible(); id < count; ++id) devices_.push_back({id});
}

Handle Devices::new_handle() { return reinterpret_cast<Handle>(last_handle_ += 0x100); }

std::shared_ptr<Context> Devices::add_context(Device& device) {
  const auto context = std::make_shared<Context>(Context{&device, new_handle()});
  context->default_stream = add_stream(context).handle;
  return contexts[context->handle] = context;
}

Stream& Devices::add_stream(const std::shared_ptr<Context>& context) {
  const auto stream = std::make_shared<Stream>();
  stream->handle = new_handle();
  stream->context = context;
  return *(streams[stream->handle] = stream);
}

std::shared_ptr<Context> Devices::choose(Device& device) {
  if (!device.primary) device.primary = add_context(device)->handle;
  current = device.primary;
  return contexts.at(current);
}

void Devices::remove(const Context& context, const Release& release) {
  if (context.device->primary == context.handle) context.device->primary = nullptr;
  for (const auto& stream : streams_if([&](const Context& owner) { return &owner == &context; })) {
    released[stream->handle] = release;
    streams.erase(stream->handle);
  }
  contexts.erase(context.handle);
}

std::shared_ptr<Context> Devices::current_context() const {
  const auto found = contexts.find(current);
  return found == contexts.end() ? nullptr : found->second;
}

void Devices::make_current(const Context& context) { current = context.handle; }

std::vector<std::shared_ptr<Stream>> Devices::streams_if(
    const std::function<bool(const Context&)>& wanted) const {
  std::vector<std::shared_ptr<Stream>> found;
  for (const auto& [handle, stream] : streams)
    if (wanted(*stream->context)) found.push_back(stream);
  return found;
}

}  // namespace jumar::runtime
