#include "driver/ir/jumps.h"

#include "driver/system/text.h"

namespace jumar::driver::ir {
namespace {

// The lines of a branch and of its target's label.
struct Edge {
  size_t from, to;
};

std::vector<Edge> edges_of(const Names& lines, const Function& function) {
  std::map<std::string_view, size_t> labels;
  for (size_t line = function.head + 1; line < function.end; ++line) labels[label_of(lines[line])] = line;
  std::vector<Edge> edges;
  constexpr std::string_view kLead = "label %";
  for (size_t line = function.head + 1, branch = 0; line < function.end; ++line) {
    const std::string_view text = lines[line];
    // The cases of a switch have lines of their own.
    if (!text.starts_with("    ")) branch = line;
    for (size_t at = 0; (at = text.find(kLead, at)) != text.npos;) {
      at += kLead.size();
      edges.push_back({branch, labels[text.substr(at, text.find_first_of(", ]", at) - at)]});
    }
  }
  return edges;
}

bool is_users_switch(std::string_view line) {
  return line.starts_with("  switch ") && !contains(line, "%cleanup.dest");
}

bool is_in_switch(const Names& lines, size_t head, size_t line) {
  int depth = 1;
  while (depth > 0 && ++head < line)
    depth += is_users_switch(lines[head]) - label_of(lines[head]).starts_with("sw.epilog");
  return depth > 0;
}

// The labels that clang makes up have a dot, but for those after a check and at the function's end.
bool is_goto(const Names& lines, const Edge& edge) {
  const std::string_view target = label_of(lines[edge.to]);
  return !contains(target, ".") && !is_any_of(target, {"return", "unreachable"}) &&
         !contains(lines[edge.from], "%handler.");
}

// The lines between which the variable is declared. Variables are allotted in the order of their
// declarations.
std::pair<size_t, size_t> bounds_of_declaration(const FunctionUses& found, const Variable& variable) {
  size_t after = 0, before = found.uses.at(variable.alloca.result).front().line;
  for (const Variable& other : found.variables) {
    const auto uses = found.uses.find(other.alloca.result);
    if (uses == found.uses.end() || uses->second.front().kind != Use::Begin) continue;
    const size_t line = uses->second.front().line;
    other.line < variable.line ? after = line : before = std::min(before, line);
  }
  return {after, before};
}

}  // namespace

std::vector<Restart> restarts_of(const Module& module, const Function& function, const FunctionUses& found,
                                 const Variable& variable) {
  const Names& lines = module.lines();
  const size_t first_use = found.uses.at(variable.alloca.result).front().line;
  const auto bounds = bounds_of_declaration(found, variable);
  const size_t previous = bounds.first, next = bounds.second;
  const std::vector<Edge> edges = edges_of(lines, function);
  std::vector<Edge> jumps;  // that may pass the declaration
  std::ranges::copy_if(edges, std::back_inserter(jumps), [&](const Edge& edge) {
    if (edge.from >= next || edge.to < std::max(edge.from, previous)) return false;
    return is_users_switch(lines[edge.from]) ? is_in_switch(lines, edge.from, first_use)
                                             : is_goto(lines, edge);
  });
  std::vector<Restart> restarts;
  for (const Edge& loop : edges) {
    if (loop.to > next || loop.from < first_use || !lines[loop.from].starts_with("  br ")) continue;
    const auto starts_inside = [&](const Edge& jump) { return jump.from > loop.to; };
    const auto touches = [&](const Edge& jump) {
      return starts_inside(jump) || (jump.to > loop.to && jump.to < loop.from);
    };
    if (std::ranges::any_of(jumps, touches))
      restarts.push_back({loop.from, previous > loop.to || std::ranges::all_of(jumps, starts_inside)});
  }
  return restarts;
}

}  // namespace jumar::driver::ir
