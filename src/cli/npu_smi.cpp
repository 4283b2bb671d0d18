// `jumar npu-smi`. Scripts ask the vendor's tool which chip there is, and skip their tests if it is missing.
#include <fmt/core.h>

#include "cli/arguments.h"
#include "driver/system/error.h"
#include "machine/memory/global_memory.h"
#include "report/chip.h"
#include "report/finish.h"
#include "report/run_options.h"
#include "runtime/device/device.h"

namespace jumar::cli {
namespace {

// Scripts cut this at the bars: two lines for each device, as the vendor's has.
void print_table(const std::string& chip, size_t devices) {
  const auto row = [](const std::string& first, std::string_view second, const std::string& third) {
    fmt::print("| {:<26}| {:<8}| {:<14}|\n", first, second, third);
  };
  const std::string rule = fmt::format("+{0:=<27}+{0:=<9}+{0:=<15}+\n", "");
  fmt::print("Jumar's simulated devices\n{}", rule);
  row("NPU   Name", "Health", "");
  row("Chip", "Bus-Id", "HBM-Usage(MB)");
  for (size_t device = 0; device < devices; ++device) {
    fmt::print("{}", rule);
    row(fmt::format("{:<6}{}", device, chip), "OK", "");
    row("0", "NA", fmt::format("0 / {}", machine::GlobalMemory::kCapacity >> 20));
  }
  fmt::print("{}", rule);
}

}  // namespace

int npu_smi_command(const Strings& words) {
  std::string action, topic, device = "0", chip_id;
  bool counts = false;
  parse({"npu-smi",
         "Lists the simulated devices, as the vendor's npu-smi lists real ones.",
         {{"ACTION", "info", &action},
          {"-l", "Only count them", &counts},
          {"-t", "Only name one device's chip", &topic, "board"},
          {"-i", "That device", &device, "ID"},
          {"-c", "Ignored: a device has one chip", &chip_id, "ID"}}},
        words);
  if (action != "info" || (!topic.empty() && topic != "board")) {
    fmt::print(stderr,
               "jumar: of npu-smi, only `info`, `info -l` and `info -t board` are supported by Jumar\n");
    return report::kStatusUnsupported;
  }
  const size_t devices = runtime::Devices::instance().count();
  // The tool leaves the brand out of the 910B's name.
  std::string chip = report::choose_chip(report::default_options()).soc->name;
  if (chip.starts_with("Ascend910B") || chip.starts_with("Ascend310"))
    chip.erase(0, chip.find_first_of("39"));
  if (counts) {
    fmt::print("\tTotal Count : {}\n", devices);
    for (size_t id = 0; id < devices; ++id) fmt::print("\n\tNPU ID : {}\n\tChip Count : 1\n", id);
  } else if (topic.empty()) {
    print_table(chip, devices);
  } else {
    size_t id = 0;
    while (id < devices && device != std::to_string(id)) ++id;
    if (id == devices) driver::fail("there is no device `{}`; there are {}", device, devices);
    fmt::print("\tNPU ID : {}\n\tChip Name : {}\n", id, chip);
  }
  return 0;
}

}  // namespace jumar::cli
