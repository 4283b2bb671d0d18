// Lets findings on the host point at lines of Python. These few functions of Python's stable ABI are found in
// the interpreter at run time, so that building Jumar needs none of its headers.
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "diag/site.h"
#include "jumar/abi/framework.h"
#include "runtime/device/host_threads.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] int Py_IsInitialized();
[[gnu::weak, gnu::visibility("default")]] int PyGILState_Ensure();
[[gnu::weak, gnu::visibility("default")]] void PyGILState_Release(int state);
[[gnu::weak, gnu::visibility("default")]] void* PyEval_GetFrame();
[[gnu::weak, gnu::visibility("default")]] void* PyFrame_GetBack(void* frame);
[[gnu::weak, gnu::visibility("default")]] void* PyFrame_GetCode(void* frame);
[[gnu::weak, gnu::visibility("default")]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak, gnu::visibility("default")]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak, gnu::visibility("default")]] void* PyUnicode_EncodeFSDefault(void* text);
[[gnu::weak, gnu::visibility("default")]] const char* PyBytes_AsString(void* bytes);
[[gnu::weak, gnu::visibility("default")]] void Py_IncRef(void* object);
[[gnu::weak, gnu::visibility("default")]] void Py_DecRef(void* object);
}
// NOLINTEND(readability-identifier-naming)

namespace jumar::abi::framework {
namespace {

// Python's lock guards it.
struct Script {
  std::vector<std::string> skipped;    // the starts of paths that are not the user's
  std::map<void*, std::string> files;  // of code objects, which it keeps alive; empty if skipped
  std::map<std::pair<void*, int>, diag::Site> sites;
  diag::Site last;
};

Script& script() {
  static auto& state = *new Script;
  return state;
}

const std::string& file_of(void* code) {
  const auto [entry, added] = script().files.try_emplace(code);
  if (!added) return entry->second;
  Py_IncRef(code);
  void* const name = PyObject_GetAttrString(code, "co_filename");
  void* const bytes = PyUnicode_EncodeFSDefault(name);
  const std::string_view path = PyBytes_AsString(bytes);
  if (std::ranges::none_of(script().skipped,
                           [&](const std::string& start) { return path.starts_with(start); }))
    entry->second = path;
  Py_DecRef(bytes);
  Py_DecRef(name);
  return entry->second;
}

diag::Site users_line() {
  diag::Site site;
  void* frame = PyEval_GetFrame();
  for (Py_IncRef(frame); frame && !site;) {
    void* const code = PyFrame_GetCode(frame);
    if (const std::string& file = file_of(code); !file.empty()) {
      const int line = PyFrame_GetLineNumber(frame);
      diag::Site& known = script().sites[{code, line}];
      site = known ? known : known = diag::intern_script_line(file, line);
    }
    Py_DecRef(code);
    Py_DecRef(std::exchange(frame, site ? nullptr : PyFrame_GetBack(frame)));
  }
  // The threads of autograd have no frames, and work for the line that ran last.
  return site ? script().last = site : script().last;
}

}  // namespace

void note_script_line() {
  // A thread that has Python's lock may be waiting for the device's.
  if (!Py_IsInitialized || Py_IsInitialized() == 0 || runtime::DeviceLock::is_held()) return;
  const int state = PyGILState_Ensure();
  diag::set_script_site(users_line());
  PyGILState_Release(state);
}

}  // namespace jumar::abi::framework

extern "C" JUMAR_ENTRY void jumar_skip_frames_in(const char* start_of_path) {
  jumar::abi::framework::script().skipped.emplace_back(start_of_path);
}
