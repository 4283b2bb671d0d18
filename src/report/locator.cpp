#include "report/locator.h"

#include <dlfcn.h>
#include <filesystem>

#include <algorithm>

#include "base/text.h"
#include "diag/shared_causes.h"
#include "report/coverage.h"
#include "report/fence_evidence.h"
#include "report/joint_advice.h"

namespace jumar::report {

namespace fs = std::filesystem;

// Python calls through ctypes or torch. The frames beyond those are the interpreter's, not the user's.
static bool is_foreign_call(uintptr_t address) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(address), &library) == 0) return false;
  const std::string name = fs::path(library.dli_fname).filename();
  return name.starts_with("libffi") || name.starts_with("libtorch") || name.starts_with("libc10");
}

Locator::Owner Locator::owner_of(const std::string& file) {
  const auto [entry, added] = owners_.try_emplace(file, Owner::User);
  if (!added) return entry->second;
  const bool of_compiler = file.find("/include/c++/") != file.npos || file.find("/lib/clang/") != file.npos;
  if (of_compiler || file.starts_with("/usr/include/") || file.find("/sysdeps/") != file.npos ||
      file.find("/csu/") != file.npos)
    entry->second = Owner::System;
  // An installation may have been moved, or may not be the one that this library came from.
  std::error_code ignored;
  for (fs::path folder = fs::path(file).parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    if (!of_compiler && fs::exists(folder / "jumar/abi/launch.h", ignored))
      entry->second = file.starts_with((folder / "jumar/").string()) ? Owner::Api : Owner::Library;
  return entry->second;
}

const Call& Locator::call_of(diag::Site site) {
  const auto [entry, added] = calls_.try_emplace(site);
  Call& call = entry->second;
  if (!added) return call;
  bool in_interpreter = false;
  for (const uintptr_t address : diag::frames_of(site)) {
    if (const diag::ScriptLine* line = diag::script_line_at(address)) {
      Position at;
      at.file = line->file;
      at.line = line->line;
      call.at ? call.callers.push_back(at) : void(call.at = at);
      break;
    }
    in_interpreter = in_interpreter || is_foreign_call(address);
    if (in_interpreter) continue;
    for (const Position& frame : debug_info_.frames_at(address)) {
      const Owner owner = owner_of(frame.file);
      if ((owner == Owner::Api || owner == Owner::Library) && !call.at) call.api = frame.function;
      if (owner == Owner::Library && !call.at) in_library_.insert(site);
      if (owner != Owner::User || !frame) continue;
      if (!call.at && call.api == "VectorFunctionBody")
        call.api.clear();
      else if (!call.at)
        call.at = frame;
      else if (frame != (call.callers.empty() ? call.at : call.callers.back()))
        call.callers.push_back(frame);
    }
  }
  return call;
}

void Locator::note_callers() {
  for (const diag::Site site : diag::all_sites()) {
    const Call& call = call_of(site);
    const Position* callee = &call.at;
    for (const Position& caller : call.callers) {
      callers_[{callee->file, callee->function}].insert(caller);
      callee = &caller;
    }
  }
  calls_noted_ = calls_.size() - calls_.count({});
}

bool Locator::is_shared(const Call& call) const {
  const auto has_several_callers = [&](const Position& at) {
    const auto found = callers_.find({at.file, at.function});
    return !at.function.empty() && found != callers_.end() && found->second.size() > 1;
  };
  return !call.callers.empty() &&
         (has_several_callers(call.at) || std::ranges::any_of(call.callers, has_several_callers));
}

void Locator::add_launch(diag::Site site, Call& call) {
  const auto launch = launches_.find(site);
  const auto in_header = [](const Position& at) { return is_header(at.file); };
  if (launch == launches_.end() || !in_header(call.at) || !std::ranges::all_of(call.callers, in_header))
    return;
  const Call& host = call_of(launch->second);
  if (host.at) call.callers.push_back(host.at);
  call.callers.insert(call.callers.end(), host.callers.begin(), host.callers.end());
}

void Locator::name_cause(const diag::Finding& found, Finding& finding) {
  const auto name = [](const Position& at) { return fmt::format("{}:{}:{}", at.file, at.line, at.column); };
  if (const Call& culprit = call_of(found.culprit); culprit.at) {
    finding.cause =
        fmt::format("{} {} at {}", diag::name_of(found.kind), found.culprit_detail, name(culprit.at));
    for (const Position& caller : culprit.callers) finding.cause += " from " + name(caller);
    return;
  }
  if (found.kind != FindingKind::Race || found.labels.size() < 2) return;
  const auto fence = diag::missing_fence_of(found.labels[0].site, found.labels[1].site);
  const Position& before = call_of(fence ? fence->before : diag::Site{}).at;
  if (!before) return;
  finding.cause = fence->after ? fmt::format("cores, {} to {}", name(call_of(fence->after).at), name(before))
                               : fmt::format("{}_{} before {}", fence->from, fence->to, name(before));
  const Call& later = finding.labels[0].call;
  finding.follows = later.at != before && std::ranges::count(later.callers, before) == 0;
}

Finding Locator::resolve(const diag::Finding& found) {
  Finding finding{.kind = found.kind,
                  .severity = found.severity,
                  .rule = std::string(found.rule),
                  .message = found.message,
                  .fix = found.fix,
                  .notes = found.notes,
                  .count = found.count,
                  .cores = found.cores};
  for (const diag::Label& label : found.labels) {
    const Call& call = call_of(label.site);
    finding.labels.push_back(
        {call, label.text, std::string(label.pipe ? name_of(*label.pipe) : ""), label.core, is_shared(call)});
  }
  if (!found.labels.empty()) add_launch(found.labels[0].site, finding.labels[0].call);
  name_cause(found, finding);
  for (const diag::Edit& edit : found.edits) {
    const Call& call = call_of(edit.site);
    finding.edits.push_back({edit.action, call.at, call.api, edit.lines});
  }
  for (const diag::Site site : found.buffers) {
    const Position& at = call_of(site).at;
    if (!at || std::ranges::count(finding.buffers, at, &Buffer::made_at)) continue;
    const SourceFile* source = sources_.find(at.file);
    finding.buffers.push_back({source ? source->name_made_at(at) : "", at});
  }
  return finding;
}

std::vector<Finding> Locator::resolve(const std::vector<diag::Finding>& findings,
                                      std::span<const std::optional<double>> gains) {
  if (!findings.empty() && diag::all_sites().size() != calls_noted_) note_callers();
  std::vector<Finding> resolved;
  resolved.reserve(findings.size());
  const auto [kept, depths] =
      place_advice(findings, [this](diag::Site site) -> const Call& { return call_of(site); });
  for (const diag::Finding& found : findings) {
    if (!found.replaced.empty() && !kept.contains(&found)) continue;
    // A user cannot edit a library's fences. The tile compiler places its own through one.
    if (std::ranges::any_of(found.replaced, [&](diag::Site site) { return in_library_.contains(site); }))
      continue;
    Finding& finding = resolved.emplace_back(resolve(found));
    finding.gain_us = gains[&found - findings.data()];
    for (size_t index = 0; index < found.replaced.size(); ++index) {
      // The advice holds for every call that passes through this line, so its callers say nothing.
      const Call& call = call_of(found.replaced[index]);
      const size_t depth = depths.at(found.replaced[index]);
      finding.labels.at(index).call = depth == 0 ? Call{call.at, call.api} : Call{call.callers[depth - 1]};
      finding.labels.at(index).shared = false;
      if (depth != 0) finding.edits.clear();
    }
  }
  weigh_evidence(resolved);
  return resolved;
}

void Locator::weigh_evidence(std::vector<Finding>& findings) {
  std::optional<FenceEvidence> evidence;
  std::map<Position, std::string> doubts;
  for (Finding& advice : findings) {
    if (advice.kind != FindingKind::BroadBarrier || advice.edits.empty()) continue;
    if (!evidence) {
      std::set<std::string> files = debug_info_.compiled_files();
      std::erase_if(files, [&](const std::string& file) { return owner_of(file) != Owner::User; });
      evidence.emplace(sources_, std::move(files),
                       [this](diag::Site site) -> const Call& { return call_of(site); });
    }
    const Position fence = advice.edits[0].at;
    advice.kernels = evidence->kernels_of(fence);
    if (!doubts.contains(fence)) doubts[fence] = evidence->doubt_about(fence);
    if (!doubts[fence].empty()) leave_unpatched(advice, doubts[fence]);
  }
}

void Locator::resolve_profile(Kernel& kernel) {
  if (!kernel.profile) return;
  for (const diag::Site site : kernel.profile->sites) kernel.lines.push_back(call_of(site).at);
  std::map<std::tuple<Position, std::string, std::string>, timing::PathShare> by_line;
  for (const timing::PathShare& share : kernel.profile->critical_path) {
    const auto [entry, added] =
        by_line.try_emplace({kernel.lines[share.line], share.pipe, share.name}, share);
    if (!added) entry->second.us += share.us;
  }
  std::multimap<double, timing::PathShare> ranked;
  for (const auto& [line, share] : by_line) ranked.emplace(-share.us, share);
  kernel.profile->critical_path.clear();
  for (const auto& [rank, share] : ranked) kernel.profile->critical_path.push_back(share);
}

Coverage Locator::coverage() {
  std::map<std::string, std::set<Position>> reached;
  for (const diag::Site site : diag::all_sites()) {
    const Call& call = call_of(site);
    reached[call.at.file].insert(call.at);
    for (const Position& caller : call.callers) reached[caller.file].insert(caller);
  }
  Coverage coverage;
  for (const auto& [file, positions] : reached) {
    const SourceFile* source = sources_.find(file);
    if (source && source->is_python())
      add_python_coverage(file, *source, positions, coverage);
    else if (source)
      add_coverage(file, *source, positions, debug_info_.compiled_lines(file), coverage);
  }
  return coverage;
}

}  // namespace jumar::report
