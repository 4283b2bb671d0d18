// Joins the passes of one file into one ordinary object.
//
// The passes give different bodies to the same names, so the host pass keeps the names and the device passes
// become local to the object, cut down to what their kernels reach. The host's body of each kernel then
// starts with a jump to jumar_dispatch (include/jumar/language/dispatch.h), with the address of a table:
//
//     { &KernelInfo, cube body, vector body }      indexed by abi::Pass
//
// Kernels are matched by symbol, so templates, overloads and internal linkage need no care.
#pragma once

#include "driver/object/kernels.h"

namespace jumar::driver {

struct MergeOptions {
  Arch arch;
  bool auto_sync = true;
  bool simt = false;
  bool separate_device_code = false;  // -dc: device functions may be called from other files
};

elf::Object merge(Passes passes, const MergeOptions& options);

}  // namespace jumar::driver
