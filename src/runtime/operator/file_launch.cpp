// A request is a JSON object:
//
//   blocks, key, dynamic_ub_bytes; kernel_type (an abi::KernelType) if the kernel's own is overridden
//   buffers:   [{bytes, from: a file or null for undefined contents, to: a file or null}]
//   arguments: [null | {buffer} | {bytes: [...]} | {list: [{buffer, shape}]}]
#include "jumar/operator/file_launch.h"

#include <fmt/format.h>

#include <fstream>

#include "acl/acl.h"
#include "jumar/abi/operator.h"
#include "report/json_value.h"
#include "runtime/launch.h"

namespace jumar::operators {
namespace {

using report::Json;

class Arguments {
 public:
  explicit Arguments(const Json& buffers) {
    for (const Json& buffer : buffers) {
      std::string contents;
      if (!buffer["from"].is_null()) {
        contents.resize(buffer["bytes"]);
        if (!std::ifstream(buffer["from"].get<std::string>(), std::ios::binary)
                 .read(contents.data(), std::ssize(contents)))
          throw std::runtime_error(fmt::format("cannot read {}", buffer["from"].get<std::string>()));
      }
      allocate(buffer["bytes"], contents.empty() ? nullptr : contents.data());
    }
  }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() {
    for (void* memory : device_) aclrtFree(memory);
  }

  void* address_of(const Json& given) {
    if (given.is_null()) return nullptr;
    if (given.contains("buffer")) return device_.at(given["buffer"]);
    if (given.contains("list")) return describe_list(given["list"]);
    const std::vector<uint8_t> bytes = given["bytes"];
    return allocate(bytes.size(), bytes.empty() ? nullptr : bytes.data());
  }

  void write_back(const Json& buffers) const {
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i]["to"].is_null()) continue;
      std::string contents(buffers[i]["bytes"].get<size_t>(), '\0');
      if (!contents.empty())
        aclrtMemcpy(contents.data(), contents.size(), device_[i], contents.size(), ACL_MEMCPY_DEVICE_TO_HOST);
      std::ofstream(buffers[i]["to"].get<std::string>(), std::ios::binary) << contents;
    }
  }

 private:
  void* allocate(size_t bytes, const void* contents) {
    void* memory = nullptr;
    if (aclrtMalloc(&memory, std::max<size_t>(bytes, 1), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
      throw std::runtime_error(fmt::format("no room for {} bytes of device memory", bytes));
    if (contents != nullptr) aclrtMemcpy(memory, bytes, contents, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return device_.emplace_back(memory);
  }

  // In the form that ListTensorDesc reads.
  void* describe_list(const Json& tensors) {
    std::vector<uint64_t> words{0};
    for (size_t index = 0; index < tensors.size(); ++index) {
      const Json& shape = tensors[index]["shape"];
      words.push_back(index << 32 | shape.size());
      for (const Json& extent : shape) words.push_back(extent);
      if (shape.empty()) words.push_back(1);
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const Json& tensor : tensors)
      words.push_back(reinterpret_cast<uintptr_t>(device_.at(tensor["buffer"])));
    return allocate(words.size() * sizeof(uint64_t), words.data());
  }

  std::vector<void*> device_;  // the request's buffers come first
};

void run(const Json& request, size_t count, void (*call)(void*)) {
  const Json& given = request["arguments"];
  if (given.size() != count)
    throw std::runtime_error(
        fmt::format("the kernel takes {} arguments, but the prototype gives {} with workspace and tiling",
                    count, given.size()));
  Arguments arguments(request["buffers"]);
  std::vector<void*> values;
  values.reserve(count);
  for (const Json& one : given) values.push_back(arguments.address_of(one));

  abi::set_tiling_key(request["key"]);
  std::optional<abi::KernelType> type;
  if (!request["kernel_type"].is_null()) type = request["kernel_type"].get<abi::KernelType>();
  runtime::launch({.grid = {request["blocks"]},
                   .dynamic_ub_bytes = request["dynamic_ub_bytes"],
                   .call = call,
                   .arguments = values.data()},
                  type);
  // What a launch left when it was cut short would only add findings.
  if (runtime::take_launch_error() == 0) arguments.write_back(request["buffers"]);
}

}  // namespace

int launch_from_file(const char* request, size_t count, void (*call)(void*)) {
  try {
    run(Json::parse(std::ifstream(request)), count, call);
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}

}  // namespace jumar::operators
