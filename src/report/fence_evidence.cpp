#include "report/fence_evidence.h"

#include <algorithm>

#include "base/files.h"
#include "diag/paths.h"
#include "report/terminal.h"

namespace jumar::report {
namespace {

using Kind = Region::Kind;

std::string place_in(const std::string& file, const SourceFile& source, size_t offset) {
  return place_of({file, source.line_of(offset)});
}

// "ns::add<float>" gives "add".
std::string function_of(const Kernel& kernel) {
  const std::string name = kernel.name.substr(0, kernel.name.find('<'));
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

// Judges the regions of one function.
class FenceEvidence::Judge {
 public:
  Judge(const Run& run, const std::string& file, const SourceFile& source, Span body)
      : run_(run), file_(file), source_(source), regions_(regions_of(source, body)) {
    for (const auto& [from, to] : run.jumps) {
      const Position& inside = from ? from : to;
      if (inside.file == file && body.holds(source.offset_of(inside)))
        jumps_.push_back({from ? source.offset_of(from) : body.begin, to ? source.offset_of(to) : body.end});
    }
  }

  std::string doubt() const {
    for (const Region& region : regions_)
      if (const char* why = doubt_about(region))
        return fmt::format(fmt::runtime(why), region.kind == Kind::Loop ? "loop" : "branch",
                           place_in(file_, source_, region.keyword));
    return {};
  }

 private:
  std::vector<size_t> within(const Positions& positions, Span span) const {
    std::vector<size_t> offsets;
    for (auto at = positions.lower_bound({file_, source_.line_of(span.begin)});
         at != positions.end() && at->file == file_ && source_.line_start(at->line) < span.end; ++at)
      if (span.holds(source_.offset_of(*at))) offsets.push_back(source_.offset_of(*at));
    return offsets;
  }
  bool holds(Span span, const Positions& positions) const { return !within(positions, span).empty(); }

  const char* doubt_about(const Region& region) const {
    if (region.kind == Kind::Tangle) return "the {} at {} is too tangled to follow";
    if (const std::vector<size_t> fences = within(run_.to_fence, region.span); !fences.empty()) {
      if (region.kind != Kind::Loop) return nullptr;
      if (!std::ranges::all_of(fences, [&](size_t fence) { return went_round(region.span, fence); }))
        return "the {} at {} never went round again";
      return holds(region.span, run_.never_refilled) ? "the {} at {} ended before it used its buffers again"
                                                     : nullptr;
    }
    if (is_in_another_build(region)) return nullptr;
    if (!holds(region.span, run_.reached))
      return has_call(source_, region.span) ? "nothing shows that the {} at {} ran" : nullptr;
    const auto skips = [&](Span jump) {
      return jump.begin < region.span.begin && jump.end >= region.span.end;
    };
    if (holds(region.span, run_.fences) && std::ranges::none_of(jumps_, skips))
      return "the {} at {} has fences that the change may rest on, and no input skipped it";
    return nullptr;
  }

  // It lies in an arm of an #if whose other arm has the fence.
  bool is_in_another_build(const Region& region) const {
    for (const Region& arm : regions_)
      for (const Region& other : regions_)
        if (arm.kind == Kind::Alternative && other.keyword == arm.keyword && other.span != arm.span &&
            arm.span.holds(region.span.begin) && holds(other.span, run_.to_fence))
          return true;
    return false;
  }

  // A jump back within an inner loop is that loop's, unless the outer one does nothing else.
  bool went_round(Span loop, size_t fence) const {
    Span inner;
    for (const Region& region : regions_)
      if (region.kind == Kind::Loop && region.span.holds(fence) && region.span.begin > loop.begin &&
          inner == Span{})
        inner = region.span;
    if (within(run_.reached, inner) == within(run_.reached, loop)) return true;
    return std::ranges::any_of(jumps_, [&](Span jump) {
      const auto [from, to] = jump;
      return loop.holds(from) && loop.holds(to) && to <= fence && fence <= from &&
             !(inner.holds(from) && inner.holds(to));
    });
  }

  const Run& run_;
  const std::string& file_;
  const SourceFile& source_;
  std::vector<Region> regions_;
  std::vector<Span> jumps_;  // from `begin` to `end`
};

FenceEvidence::FenceEvidence(Sources& sources, std::set<std::string> files,
                             const std::function<const Call&(diag::Site)>& call_of)
    : sources_(sources), files_(std::move(files)), stacks_{{{}, {}}} {
  for (const diag::Site site : diag::all_sites()) {
    const Call& call = call_of(site);
    Stack& stack = stacks_[site] = {call.callers.rbegin(), call.callers.rend()};
    if (call.at) stack.push_back(call.at);
  }
}

std::set<std::string> FenceEvidence::kernels_of(const Position& fence) const {
  std::set<std::string> kernels;
  for (const auto& [site, stack] : stacks_)
    if (std::ranges::count(stack, fence) != 0) kernels.insert(stack[0].function);
  return kernels;
}

FenceEvidence::Run FenceEvidence::run_around(const Position& fence) const {
  const std::set<std::string> kernels = kernels_of(fence);
  const auto is_ours = [&](const Stack& stack) {
    return !stack.empty() && kernels.contains(stack[0].function);
  };
  const diag::Paths paths = diag::paths_taken();
  Run run;
  for (const auto& [site, stack] : stacks_) {
    if (!is_ours(stack)) continue;
    run.reached.insert(stack.begin(), stack.end());
    if (paths.fences.contains(site)) run.fences.insert(stack.begin(), stack.end());
    if (paths.fills.contains(site) && !paths.refills.contains(site))
      run.never_refilled.insert(stack.begin(), stack.end());
    if (const auto own = std::ranges::find(stack, fence); own != stack.end()) {
      run.to_fence.insert(stack.begin(), own + 1);
      run.helpers.insert(stack.begin() + 1, own + 1);
    }
  }
  for (const auto& [before, after] : paths.steps) {
    const Stack &one = stacks_.at(before), &next = stacks_.at(after);
    if (!is_ours(one) && !is_ours(next)) continue;
    auto [left, entered] = std::ranges::mismatch(one, next);
    if (left != one.end() && entered != next.end()) run.jumps.emplace(*left++, *entered++);
    for (; left != one.end(); ++left) run.jumps.emplace(*left, Position{});
    for (; entered != next.end(); ++entered) run.jumps.emplace(Position{}, *entered);
  }
  return run;
}

const std::vector<Function>& FenceEvidence::functions_in(const std::string& file) {
  const auto [entry, added] = functions_.try_emplace(file);
  if (const SourceFile* source = sources_.find(file); added && source && !source->is_python())
    entry->second = functions_of(*source);
  return entry->second;
}

const Function* FenceEvidence::function_at(const Position& at) {
  for (const Function& function : functions_in(at.file))
    if (function.body.holds(sources_.find(at.file)->offset_of(at))) return &function;
  return nullptr;
}

// A function whose work all lies in branches that were not taken has left no site, so it is found by its
// name.
void FenceEvidence::add_callees(std::vector<Located>& functions) {
  std::multimap<std::string_view, Located> by_name;
  for (const std::string& file : files_)
    for (const Function& function : functions_in(file))
      for (const std::string_view name : function.names) by_name.emplace(name, Located{file, &function});
  for (const Located& ran : functions)
    for (const std::string_view name : ran.function->names) by_name.erase(name);
  for (size_t next = 0; next < functions.size(); ++next) {
    const Located caller = functions[next];
    for (const std::string_view word : words_of(sources_.find(caller.file)->code_in(caller.function->body)))
      while (const auto callee = by_name.extract(word)) functions.push_back(callee.mapped());
  }
}

// Other programs may include a header. Those beside it, or beside this one's sources, can be seen.
std::set<std::string> FenceEvidence::files_that_may_call(const std::string& file) {
  namespace fs = std::filesystem;
  std::set<std::string> files = files_;
  files.insert(file);
  if (!is_header(file)) return files;
  std::set<fs::path> folders{fs::path(file).parent_path()};
  for (const std::string& known : files_)
    if (!is_header(known)) folders.insert(fs::path(known).parent_path());
  const std::string name = fs::path(file).filename();
  std::error_code ignored;
  for (const fs::path& folder : folders)
    for (const fs::path& other : fs::directory_iterator(folder, ignored))
      if (const SourceFile* source = is_cpp(other.string()) ? sources_.find(other) : nullptr)
        if (source->text().find(name) != std::string::npos) files.insert(other);
  return files;
}

std::string FenceEvidence::doubt_about_callers(const Position& helper) {
  const bool is_operator = helper.function.starts_with("operator") || helper.function.starts_with('~');
  if (is_operator) {
    // A lambda's calls are in the function around it, whose branches are judged.
    const std::vector<std::string_view>& names = function_at(helper)->names;
    const bool is_lambda = helper.function == "operator()" && std::ranges::count(names, "operator") == 0;
    return is_lambda ? "" : fmt::format("the callers of `{}` cannot be found by name", helper.function);
  }
  Positions reached;
  for (const auto& [site, stack] : stacks_) reached.insert(stack.begin(), stack.end());
  for (const std::string& file : files_that_may_call(helper.file)) {
    const SourceFile* source = sources_.find(file);
    if (!source || source->text().find(helper.function) == std::string::npos) continue;
    for (const std::string_view word : words_of(source->text())) {
      if (word != helper.function) continue;
      const size_t offset = word.data() - source->text().data();
      const uint32_t line = source->line_of(offset);
      const Position at{file, line, static_cast<uint32_t>(offset - source->line_start(line) + 1)};
      // A macro may be used anywhere. Outside a function the name is only declared.
      const bool in_macro = source->directive(line).starts_with("define");
      if (!in_macro && (source->code()[offset] == ' ' || !function_at(at))) continue;
      const std::optional<Statement> statement = in_macro ? std::nullopt : source->statement_at(at);
      if (!statement || std::ranges::none_of(reached, [&](const Position& ran) {
            return ran.file == file && statement->span.holds(source->offset_of(ran));
          }))
        return fmt::format("nothing shows that the call of `{}` at {} ran", word, place_of({file, line}));
    }
  }
  return {};
}

std::string FenceEvidence::doubt_about(const Position& fence) {
  const Run run = run_around(fence);
  std::vector<Located> functions;
  for (const Position& at : run.reached) {
    const Located function{at.file, function_at(at)};
    if (!function.function) return fmt::format("the function at {} cannot be read", place_of(at));
    if (std::ranges::count(functions, function) == 0) functions.push_back(function);
  }
  add_callees(functions);
  for (const auto& [file, function] : functions)
    if (std::string doubt = Judge(run, file, *sources_.find(file), function->body).doubt(); !doubt.empty())
      return doubt;
  for (const Position& helper : run.helpers)
    if (std::string doubt = doubt_about_callers(helper); !doubt.empty()) return doubt;
  return {};
}

void leave_unpatched(Finding& advice, std::string_view doubt) {
  advice.edits.clear();
  advice.notes.push_back(fmt::format("this run is no proof, so `--fix` leaves it alone: {}", doubt));
}

void require_agreement(Report& report, const Report& other) {
  for (Finding& advice : report.findings) {
    const auto is_launched = [&](const Kernel& kernel) {
      return advice.kernels.contains(function_of(kernel));
    };
    if (advice.kernels.empty() || advice.edits.empty() || std::ranges::none_of(other.kernels, is_launched) ||
        std::ranges::count(other.findings, advice.edits, &Finding::edits) != 0)
      continue;
    leave_unpatched(advice, "another process ran this kernel, and did not find the same");
  }
}

}  // namespace jumar::report
