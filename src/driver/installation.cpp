#include "driver/installation.h"

#include "driver/system/error.h"
#include "driver/system/files.h"
#include "driver/system/process.h"

namespace jumar::driver {
namespace {

// Before 17, clang did not hand memcpy and memset to the hooks.
constexpr int kOldestClang = 17;

// Asking takes longer than a cached build, so the path is read first.
int version_of(const std::string& path) {
  const std::string real = real_path(path);
  for (const std::string_view prefix : {"/clang-", "/llvm-"})
    if (const size_t at = real.rfind(prefix); at != real.npos)
      if (const int major = std::atoi(&real[at + prefix.size()])) return major;
  const std::string banner = run_captured({path, "--version"}).output;
  constexpr std::string_view kMark = "clang version ";
  return contains(banner, kMark) ? std::atoi(&banner[banner.find(kMark) + kMark.size()]) : 0;
}

Clang describe(const std::string& path) {
  const std::string real = real_path(path);
  return {path, version_of(path), real + " " + stamp_of(real), find_program(folder_of(real) + "/ld.lld")};
}

Clang find_clang() {
  if (const std::string named = environment("JUMAR_CLANG"); !named.empty()) {
    const std::optional<std::string> path = find_program(named);
    if (!path) fail("JUMAR_CLANG names {}, which is not a program", named);
    Clang found = describe(*path);
    if (found.version < kOldestClang)
      fail("JUMAR_CLANG names {}, which is not clang {} or newer", named, kOldestClang);
    return found;
  }
  for (const char* name : {"clang-19", "clang-20", "clang-21", "clang-22", "clang-18", "clang-17", "clang"})
    if (const std::optional<std::string> path = find_program(name))
      if (Clang found = describe(*path); found.version >= kOldestClang) return found;
  fail("no clang {} or newer is on PATH: install one (`apt install clang-19`), or name it in JUMAR_CLANG",
       kOldestClang);
}

}  // namespace

const Installation& installation() {
  static const Installation found = [] {
    const std::string prefix = folder_of(folder_of(real_path("/proc/self/exe")));
    return Installation{prefix, real_path(prefix + "/include"), prefix + "/lib", prefix + "/lib/jumar",
                        real_path(prefix + "/lib/jumar/python")};
  }();
  return found;
}

const char* version() { return JUMAR_DRIVER_VERSION; }

const Clang& clang() {
  static const Clang found = find_clang();
  return found;
}

}  // namespace jumar::driver
