// The operators of one library or program: what their host code registered, and where their kernels are.
#pragma once

#include <mutex>

#include "base/json_value.h"
#include "jumar/abi/operator.h"
#include "jumar/operator/tiling_data.h"
#include "runtime/operator/prototype.h"
#include "runtime/operator/tiling_key.h"

namespace jumar::operators {

// How one operator's kernel is built for one architecture.
struct KernelFiles {
  std::string file;
  std::vector<std::string> flags;  // of `jumar cc`
  std::string auto_sync_origin;    // where the project sets automatic sync, for reports
  std::vector<uint64_t> keys;      // the only ones that the project builds, if it names any
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KernelFiles, file, flags, auto_sync_origin, keys)

// What a project's build records. It is the part of a package that is data.
struct Contents {
  std::vector<std::string> chips;                                     // as the project names them
  std::map<std::string, std::map<std::string, KernelFiles>> kernels;  // by operator, then by chip
  std::map<std::string, std::string> files;  // the kernels' sources as they were then, by path
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Contents, chips, kernels, files)

struct Package {
  // Takes over all that has been registered so far, so that the next package may use the same names.
  explicit Package(Contents contents = {});

  // Both throw Refusal.
  Prototype prototype(const std::string& type, const arch::Soc& soc) const;
  const KernelFiles& kernel_files(const std::string& type, const arch::Soc& soc) const;

  Contents contents;
  std::map<std::string, Definition> definitions;
  std::vector<tiling::Field> fields;
  std::map<std::string, std::string> tiling_types;

  std::mutex mutex;                      // for the rest
  std::map<std::string, MadeKeys> keys;  // by operator; those made before any call are under no name
  std::map<std::string, const abi::OperatorKernel*> kernels;  // by all that their builds differ in
};

// The operators of all the packages that are loaded. Of two with one name, the later is here.
std::map<std::string, Definition>& packaged_definitions();

// Finds the kernel of each operator for each chip. The words are those of a project's build:
//
//   chip=NAME ...                      the chips to build for
//   rule [operator=TYPE] [chip=NAME]... [folder=PATH]... [file=NAME] [origin=FILE option=OPTION...]
//
// A rule is for all operators and chips unless it names some. Throws Refusal.
Contents find_kernels(const Package& package, std::span<const std::string> words);

}  // namespace jumar::operators
