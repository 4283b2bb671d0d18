#include "compiler/lower/program.h"

#include <cctype>

#include "arch/soc.h"

namespace jumar::compiler {

std::string stored_type(Element element) {
  constexpr std::array<const char*, kElementCount> kNames = {"bool",    "int8_t", "int16_t",    "int32_t",
                                                             "int64_t", "half",   "bfloat16_t", "float"};
  return kNames[static_cast<size_t>(element)];
}

std::string scalar_type(const Type& type) {
  if (type.pointer) return fmt::format("__gm__ {}*", stored_type(type.element));
  return type.is_float() ? "float" : stored_type(type.element);
}

std::string bare(const std::string& expression) {
  int depth = 0;
  for (size_t index = 0; index + 1 < expression.size(); ++index)
    if ((depth += (expression[index] == '(') - (expression[index] == ')')) == 0) return expression;
  return depth == 1 ? expression.substr(1, expression.size() - 2) : expression;
}

std::string identifier(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0;
    if (is_plain || (!result.empty() && result.back() != '_')) result += is_plain ? letter : '_';
  }
  if (result.ends_with('_')) result.pop_back();
  return result.empty() || std::isdigit(static_cast<unsigned char>(result[0])) != 0 ? "v" + result : result;
}

// Numbers keep the user's names clear of C++'s keywords and of the API's names.
std::string parameter_name(const Parameter& parameter, const Kernel& kernel) {
  return fmt::format("{}_{}", identifier(parameter.value->name), &parameter - kernel.parameters.data());
}

std::vector<int> free_events(const Program& program, Pipe source, Pipe waiter) {
  const auto written = program.written_events.find({source, waiter});
  std::vector<int> ids;
  const int count = static_cast<int>(program.architecture->user_event_ids);
  for (int id = 0; id < count && program.architecture->has_event(source, waiter); ++id)
    if (written == program.written_events.end() || !written->second.contains(id)) ids.push_back(id);
  return ids;
}

std::string fence_call(const Program& program, Pipe source, Pipe waiter) {
  if (source == waiter) return fmt::format("tile::barrier<PIPE_{}>();", name_of(waiter));
  const std::vector<int> ids = free_events(program, source, waiter);
  if (ids.empty()) return "tile::barrier<PIPE_ALL>();";
  return fmt::format("tile::fence<HardEvent::{}_{}>({});", name_of(source), name_of(waiter),
                     ids[0] == 0 ? "" : std::to_string(ids[0]));
}

std::string update_name(std::string_view atomic_kind) {
  std::string name(atomic_kind.empty() ? "replace" : atomic_kind);
  name[0] = static_cast<char>(std::toupper(name[0]));
  return "tile::Update::" + name;
}

}  // namespace jumar::compiler
