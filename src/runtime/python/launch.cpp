// An empty request asks for the program's path and its kernel's parameters. Any other is a launch:
//
//   blocks, key, dynamic_ub_bytes; kernel_type (an abi::KernelType) if the kernel's own is overridden
//   buffers:   [{bytes, from: a file or null for undefined contents, to: a file or null, name if known}]
//   arguments: [{buffer, offset} | {value: [bytes]} | {list: [{buffer, offset, shape}]}]
//
// The reply comes last, so that there is none if the process dies.
#include "jumar/python/launch.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "acl/acl.h"
#include "base/files.h"
#include "base/json_value.h"
#include "jumar/abi/operator.h"
#include "machine/memory/global_memory.h"
#include "runtime/launch.h"

namespace jumar::python {
namespace {

using base::Json;
using Bytes = std::vector<uint8_t>;

Bytes bytes_of(uintptr_t address) {
  const auto* first = reinterpret_cast<const uint8_t*>(&address);
  return {first, first + sizeof(address)};
}

class Buffers {
 public:
  explicit Buffers(const Json& buffers) {
    for (const Json& buffer : buffers) {
      std::string contents;
      if (!buffer["from"].is_null()) {
        contents.resize(buffer["bytes"]);
        if (!std::ifstream(buffer["from"].get<std::string>(), std::ios::binary)
                 .read(contents.data(), std::ssize(contents)))
          throw std::runtime_error(fmt::format("cannot read {}", buffer["from"].get<std::string>()));
      }
      allocate(buffer["bytes"], contents.empty() ? nullptr : contents.data());
      if (buffer.contains("name")) name_last(buffer["name"]);
    }
  }
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers() {
    for (void* memory : device_) aclrtFree(memory);
  }

  Bytes value_of(const Json& argument) {
    if (argument.contains("value")) return argument["value"];
    return bytes_of(argument.contains("list") ? describe_list(argument["list"]) : address_of(argument));
  }

  void write_back(const Json& buffers) const {
    const auto allocation_of = [&](size_t i) -> machine::Allocation& {
      return *machine::GlobalMemory::instance().find(reinterpret_cast<uintptr_t>(device_[i]));
    };
    bool has_written = false;
    for (size_t i = 0; i < buffers.size(); ++i)
      if (const machine::Allocation& output = allocation_of(i); !buffers[i]["to"].is_null())
        has_written |= output.defined.first_defined(output.begin, output.end) < output.end;
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i]["to"].is_null()) continue;
      allocation_of(i).may_be_unused = has_written;
      std::string contents(buffers[i]["bytes"].get<size_t>(), '\0');
      if (!contents.empty())
        aclrtMemcpy(contents.data(), contents.size(), device_[i], contents.size(), ACL_MEMCPY_DEVICE_TO_HOST);
      base::write_file(buffers[i]["to"].get<std::string>(), contents);
    }
  }

 private:
  uintptr_t allocate(size_t bytes, const void* contents) {
    void* memory = nullptr;
    if (aclrtMalloc(&memory, std::max<size_t>(bytes, 1), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
      throw std::runtime_error(fmt::format("no room for {} bytes of device memory", bytes));
    if (contents != nullptr) aclrtMemcpy(memory, bytes, contents, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return reinterpret_cast<uintptr_t>(device_.emplace_back(memory));
  }

  // Findings then give the name, and not the line of the generated program that allocated it.
  void name_last(const std::string& name) {
    machine::Allocation& allocation =
        *machine::GlobalMemory::instance().find(reinterpret_cast<uintptr_t>(device_.back()));
    allocation.name = name;
    allocation.site = {};
  }

  uintptr_t address_of(const Json& place) const {
    return reinterpret_cast<uintptr_t>(device_.at(place["buffer"])) + place["offset"].get<size_t>();
  }

  // In the form that ListTensorDesc reads.
  uintptr_t describe_list(const Json& tensors) {
    std::vector<uint64_t> words{0};
    for (size_t index = 0; index < tensors.size(); ++index) {
      const Json& shape = tensors[index]["shape"];
      words.push_back(index << 32 | shape.size());
      for (const Json& extent : shape) words.push_back(extent);
      if (shape.empty()) words.push_back(1);
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const Json& tensor : tensors) words.push_back(address_of(tensor));
    return allocate(words.size() * sizeof(uint64_t), words.data());
  }

  std::vector<void*> device_;  // the request's buffers come first
};

Json describe(std::initializer_list<Parameter> parameters) {
  Json reply{{"program", std::filesystem::read_symlink("/proc/self/exe")}, {"parameters", Json::array()}};
  for (const Parameter& one : parameters)
    reply["parameters"].push_back({{"kind", one.kind}, {"size", one.bytes}});
  return reply;
}

Json launch(const Json& request, std::initializer_list<Parameter> parameters, void (*call)(void*)) {
  Buffers buffers(request["buffers"]);
  std::vector<Bytes> values;
  std::vector<void*> addresses;
  for (const Json& argument : request["arguments"])
    addresses.push_back(values.emplace_back(buffers.value_of(argument)).data());
  if (!std::ranges::equal(values, parameters, {}, &Bytes::size, &Parameter::bytes))
    throw std::runtime_error("the arguments do not match the kernel's parameters");

  abi::set_tiling_key(request["key"]);
  std::optional<abi::KernelType> type;
  if (!request["kernel_type"].is_null()) type = request["kernel_type"].get<abi::KernelType>();
  const bool completed = runtime::launch_and_wait({.grid = {request["blocks"]},
                                                   .dynamic_ub_bytes = request["dynamic_ub_bytes"],
                                                   .call = call,
                                                   .arguments = addresses.data()},
                                                  type);
  // What a launch left when it was cut short would only add findings.
  if (completed) buffers.write_back(request["buffers"]);
  return {{"completed", completed}};
}

}  // namespace

int serve(const char* request, const char* reply, std::initializer_list<Parameter> parameters,
          void (*call)(void*)) try {
  aclrtSetDevice(0);
  const Json asked = Json::parse(std::ifstream(request));
  base::write_file(reply, (asked.empty() ? describe(parameters) : launch(asked, parameters, call)).dump());
  return 0;
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}

}  // namespace jumar::python
