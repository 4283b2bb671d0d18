#include "driver/chip_names.h"

#include <map>
#include <set>

#include "arch/soc.h"
#include "diag/names.h"
#include "driver/passes.h"
#include "driver/system/process.h"

namespace jumar::driver {
namespace {

std::set<std::string> read_words(Arch arch) {
  CompileFlags flags;
  flags.arch = arch;
  Strings command = pass_command(Pass::Vector, flags);
  append(command, {"-w", "-E", "-P", "-x", "c++", "/dev/null"});
  append(command, {"-include", "jumar/language/prelude.h", "-include", "c_api/asc_simd.h"});
  const std::string text = run_captured(command).output;
  const base::LexedFile file = base::lex(text);
  std::set<std::string> words;
  for (size_t i = 0; i < file.code.size(); ++i) words.emplace(file.code[i].text);
  return words;
}

bool has(Arch arch, const std::string& name) {
  static std::map<Arch, std::set<std::string>> words;
  if (!words.contains(arch)) words[arch] = read_words(arch);
  return words[arch].contains(name);
}

}  // namespace

Strings other_chips_with(const std::string& name, Arch arch) {
  Strings chips;
  if (has(arch, name)) return chips;
  for (const Arch other : arch::architectures())
    if (has(other, name)) chips.push_back(name_of(other));
  return chips;
}

}  // namespace jumar::driver
