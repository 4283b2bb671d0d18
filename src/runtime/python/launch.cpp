// Launches a kernel for Python. Its description has the kernel's parameters, and a request has:
//
//   blocks, key, dynamic_ub_bytes; kernel_type (an abi::KernelType) if the kernel's own is overridden
//   buffers:   [{bytes, at: a place in the shared memory, is_given, is_taken; name if known;
//                flags: a place with a byte for each of its own, if Python follows which are undefined;
//                views: [{offset, run, strides}] if the arguments are only a part of it}]
//   arguments: [{buffer, offset} | {value: [bytes]} | {list: [{buffer, offset, shape}]}]
//   findings:  [{kind, severity, message, fix}] that Python made of the arguments, at its `file` and `line`
//
// The reply says whether the launch `completed`, and which buffers it `changed`.
#include "jumar/python/launch.h"

#include <fmt/format.h>

#include "base/json_value.h"
#include "jumar/abi/framework.h"
#include "jumar/abi/operator.h"
#include "machine/memory/global_memory.h"
#include "runtime/acl/host_call.h"
#include "runtime/launch.h"
#include "runtime/python/worker.h"

namespace jumar::python {
namespace {

using abi::framework::bytes_at;
using base::Json;
using Bytes = std::vector<uint8_t>;

Bytes bytes_of(uintptr_t address) {
  const auto* first = reinterpret_cast<const uint8_t*>(&address);
  return {first, first + sizeof(address)};
}

class Buffers {
 public:
  Buffers(const Json& buffers, std::span<std::byte> shared) : buffers_(buffers), shared_(shared.data()) {
    for (const Json& buffer : buffers) {
      allocate(buffer["bytes"], buffer["is_given"] ? at(buffer["at"]) : nullptr);
      machine::Allocation& allocation = allocation_of(device_.size() - 1);
      // Findings then give the name, and not the line of the generated program that allocated it.
      if (buffer.contains("name")) allocation.name = buffer["name"], allocation.site = {};
      if (!buffer.contains("flags")) continue;
      allocation.is_tensor = true;
      const int64_t bytes = buffer["bytes"];
      if (buffer["is_given"])
        abi::framework::set_undefined(bytes_at(device_.back(), bytes), flags_of(buffer), false);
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

  // The kernel was given views, and another array may own the bytes between and around them.
  void check_stores(const machine::AllocationUse& use) const {
    const size_t index =
        std::ranges::find(device_, reinterpret_cast<void*>(use.allocation->begin)) - device_.begin();
    if (!use.writes || index >= buffers_.size() || !buffers_[index].contains("views")) return;
    const uintptr_t start = use.allocation->begin;
    machine::DefinedBytes passed(start, use.allocation->end);
    for (const Json& view : buffers_[index]["views"]) {
      std::vector<isa::Stride> strides;
      for (const Json& stride : view["strides"]) strides.push_back({stride[0], stride[1]});
      isa::Region(start + view["offset"].get<size_t>(), view["run"], std::span<const isa::Stride>(strides))
          .for_each_run([&](uintptr_t begin, uintptr_t end) { passed.define(begin, end); });
    }
    use.for_each([&](const machine::PastAccess& access, const isa::Region& region) {
      if (access.kind == isa::AccessKind::Read) return;
      region.for_each_run([&](uintptr_t begin, uintptr_t end) {
        for (; (begin = passed.first_undefined(begin, end)) < end; begin = passed.first_defined(begin, end))
          report_store(access, buffers_[index], start, begin, passed.first_defined(begin, end));
      });
    });
  }

  // Returns the buffers that Python is to take.
  std::vector<size_t> write_back() const {
    bool has_written = false;
    for (size_t i = 0; i < buffers_.size(); ++i)
      if (const machine::Allocation& output = allocation_of(i); buffers_[i]["is_taken"])
        has_written |= output.defined.first_defined(output.begin, output.end) < output.end;
    std::vector<size_t> changed;
    for (size_t i = 0; i < buffers_.size(); ++i) {
      const Json& buffer = buffers_[i];
      const int64_t bytes = buffer["bytes"];
      if (!buffer["is_taken"] || bytes == 0) continue;
      machine::Allocation& allocation = allocation_of(i);
      std::byte* const contents = at(buffer["at"]);
      const bool is_whole =
          allocation.defined.first_undefined(allocation.begin, allocation.end) == allocation.end;
      if (buffer["is_given"] && std::memcmp(contents, device_[i], bytes) == 0 &&
          (buffer.contains("flags") ? !update_flags(i) : is_whole))
        continue;
      changed.push_back(i);
      allocation.may_be_unused = has_written;
      if (buffer.contains("flags")) {
        update_flags(i);
        std::memcpy(contents, device_[i], bytes);
      } else {
        aclrtMemcpy(contents, bytes, device_[i], bytes, ACL_MEMCPY_DEVICE_TO_HOST);
      }
    }
    return changed;
  }

 private:
  uintptr_t allocate(size_t bytes, const void* contents) {
    void* memory = nullptr;
    if (aclrtMalloc(&memory, std::max<size_t>(bytes, 1), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
      throw std::runtime_error(fmt::format("no room for {} bytes of device memory", bytes));
    if (contents != nullptr) aclrtMemcpy(memory, bytes, contents, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return reinterpret_cast<uintptr_t>(device_.emplace_back(memory));
  }

  std::byte* at(size_t place) const { return shared_ + place; }
  bool* flags_of(const Json& buffer) const { return reinterpret_cast<bool*>(at(buffer["flags"])); }
  machine::Allocation& allocation_of(size_t index) const {
    return *machine::GlobalMemory::instance().find(reinterpret_cast<uintptr_t>(device_[index]));
  }

  // Returns whether any has changed.
  bool update_flags(size_t index) const {
    const int64_t bytes = buffers_[index]["bytes"];
    bool* const flags = flags_of(buffers_[index]);
    const std::string before(reinterpret_cast<const char*>(flags), bytes);
    abi::framework::find_undefined(bytes_at(device_[index], bytes), flags);
    return std::memcmp(before.data(), flags, bytes) != 0;
  }

  void report_store(const machine::PastAccess& store, const Json& buffer, uintptr_t start, uintptr_t begin,
                    uintptr_t end) const {
    const bool changes =
        std::memcmp(at(buffer["at"]) + (begin - start), reinterpret_cast<void*>(begin), end - begin) != 0;
    runtime::Session::instance()
        .host_findings()
        .add(FindingKind::OutOfBounds, changes ? Severity::Error : Severity::Warning,
             {changes ? "outside view" : "outside view, same values", store.site, {}}, "",
             "`{}` writes outside the view that was passed, to bytes {}..{} of the array behind it",
             store.name, begin - start, end - start)
        .fix("store less, or pass the whole array");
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

  const Json& buffers_;
  std::byte* shared_;
  std::vector<void*> device_;  // the request's buffers come first
};

Json describe(std::initializer_list<Parameter> parameters) {
  Json reply{{"parameters", Json::array()}};
  for (const Parameter& one : parameters)
    reply["parameters"].push_back(
        {{"kind", one.kind}, {"size", one.bytes}, {"element", name_of(one.element)}});
  return reply;
}

void add_findings(const Json& request) {
  for (const Json& found : request["findings"]) {
    const std::string message = found["message"];
    runtime::Session::instance()
        .host_findings()
        .add(diag::kind_named(found["kind"].get<std::string>()).value_or(FindingKind::BadParameter),
             found["severity"] == "error" ? Severity::Error : Severity::Warning,
             {message, diag::intern_script_line(request["file"], request["line"]), {}}, "", "{}", message)
        .fix(found["fix"].get<std::string>());
  }
}

Json launch(const Json& request, std::span<std::byte> shared, std::initializer_list<Parameter> parameters,
            void (*call)(void*)) {
  add_findings(request);
  Buffers buffers(request["buffers"], shared);
  std::vector<Bytes> values;
  std::vector<void*> addresses;
  for (const Json& argument : request["arguments"])
    addresses.push_back(values.emplace_back(buffers.value_of(argument)).data());
  if (!std::ranges::equal(values, parameters, {}, &Bytes::size, &Parameter::bytes))
    throw std::runtime_error("the arguments do not match the kernel's parameters");

  abi::set_tiling_key(request["key"]);
  runtime::Runner runner{.on_use = [&](const machine::AllocationUse& use) { buffers.check_stores(use); }};
  if (!request["kernel_type"].is_null()) runner.type = request["kernel_type"].get<abi::KernelType>();
  const bool completed = runtime::launch_and_wait({.grid = {request["blocks"]},
                                                   .dynamic_ub_bytes = request["dynamic_ub_bytes"],
                                                   .call = call,
                                                   .arguments = addresses.data()},
                                                  runner);
  // What a launch left when it was cut short would only add findings.
  return {{"completed", completed}, {"changed", completed ? buffers.write_back() : std::vector<size_t>{}}};
}

}  // namespace

int serve(char** words, std::initializer_list<Parameter> parameters, void (*call)(void*)) {
  aclrtSetDevice(0);
  return serve_requests(
      words, [&] { return describe(parameters); },
      [&](const Json& request, std::span<std::byte> shared) {
        return launch(request, shared, parameters, call);
      });
}

}  // namespace jumar::python
