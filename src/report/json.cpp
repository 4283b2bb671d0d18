#include "report/json.h"

#include <cmath>

#include "base/files.h"
#include "base/input_error.h"
#include "base/json_value.h"
#include "base/text.h"
#include "report/folding.h"
#include "report/kinds.h"

namespace jumar::report {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::array kActions = {"insert-before", "insert-after", "replace", "remove"};
constexpr std::array kSeverities = {"error", "warning", "advice"};

// These two follow the fields() of the profile's structs.
template <class T>
base::Json to_value(const T& value);

struct FieldWriter {
  base::Json& json;

  const FieldWriter& operator()(const char* name, const auto& field) const {
    json[name] = to_value(field);
    return *this;
  }
  // For a field that stored reports may lack.
  void unless_zero(const char* name, uint64_t field) const {
    if (field != 0) json[name] = field;
  }
};

template <class T>
base::Json to_value(const T& value) {
  base::Json json = base::Json::array();
  if constexpr (std::is_floating_point_v<T>) {
    json = std::round(value * 1e4) / 1e4;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    json = value;
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& item : value) json.push_back(to_value(item));
  } else {
    json = base::Json::object();
    const_cast<T&>(value).fields(FieldWriter{json});
  }
  return json;
}

class Writer {
 public:
  explicit Writer(JsonForm form) : form_(form) {}

  base::Json write(const Report& report) {
    base::Json json = {{"version", kFormatVersion},
                       {"made_by", {{"jumar", jumar_version()}, {"built_with", __VERSION__}}},
                       {"arch", report.arch},
                       {"arch_source", report.arch_source},
                       {"soc", report.soc}};
    if (report.incomplete) json["incomplete"] = true;
    for (const auto& [tool, version] : report.made_by) json["made_by"][tool] = version;
    json["findings"] = each(report.findings);
    json["suppressed"] = each(report.suppressed);
    json["kernels"] = each(report.kernels);
    json["rewrites"] = each(report.rewrites);
    json["never_ran"] = each(report.coverage.never_ran);
    json["ran"] = each(report.coverage.ran);
    return json;
  }

 private:
  base::Json each(const auto& items) {
    base::Json array = base::Json::array();
    for (const auto& item : items) array.push_back(write(item));
    return array;
  }

  static void set(base::Json& json, const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
  }

  base::Json write(const Position& at) const {
    base::Json json = {{"file", form_ == JsonForm::Part ? at.file : base::short_path(at.file)},
                       {"line", at.line}};
    if (base::valid_utf8(at.file) != at.file)
      json["file_bytes"] = std::vector<uint8_t>(at.file.begin(), at.file.end());
    if (at.column) json["column"] = at.column;
    set(json, "function", at.function);
    return json;
  }

  base::Json write(const Label& label) {
    base::Json json = write(label.call.at);
    set(json, "pipe", label.pipe);
    set(json, "core", label.core);
    set(json, "text", label.text);
    set(json, "api", label.call.api);
    if (!label.call.callers.empty()) json["called_from"] = each(label.call.callers);
    if (label.shared) json["shared"] = true;
    return json;
  }

  base::Json write(const Edit& edit) const {
    base::Json json = write(edit.at);
    json["action"] = kActions.at(index_of(edit.action));
    set(json, "api", edit.api);
    json["lines"] = edit.lines;
    return json;
  }

  base::Json write(const Buffer& buffer) const {
    base::Json json = write(buffer.made_at);
    json["name"] = buffer.name;
    return json;
  }

  base::Json write(const Finding& finding) {
    base::Json json = {{"kind", diag::name_of(finding.kind)}, {"severity", diag::name_of(finding.severity)},
                       {"message", finding.message},          {"fix", finding.fix},
                       {"count", total_count(finding)},       {"locations", base::Json::array()}};
    for (const Label& label : finding.labels)
      if (label.call.at || form_ == JsonForm::Part) json["locations"].push_back(write(label));
    for (const Position& caller : callers_involved(finding)) {
      json["locations"].push_back(write(caller));
      json["locations"].back()["role"] = "caller";
    }
    for (const Position& at : folded_lines(finding)) {
      json["locations"].push_back(write(at));
      json["locations"].back()["role"] = "folded";
    }
    json["notes"] = finding.notes;
    json["on_chip"] = describe(finding.kind).on_chip;
    json["cores"] = finding.cores;
    json["buffers"] = each(finding.buffers);
    json["edits"] = each(finding.edits);
    set(json, "rule", finding.rule);
    set(json, "fingerprint", finding.fingerprint);
    if (finding.gain_us) json["gain_us"] = *finding.gain_us;
    if (finding.in_baseline) json["in_baseline"] = true;
    if (!finding.kernels.empty()) json["kernels"] = finding.kernels;
    set(json, "cause", finding.cause);
    if (finding.follows) json["follows"] = true;
    if (!finding.input.empty()) json["input"] = base::Json::parse(finding.input);
    if (!finding.folded.empty()) json["folded"] = each(finding.folded);
    return json;
  }

  base::Json write(const Kernel& kernel) {
    base::Json json = {{"name", kernel.name},
                       {"blocks", kernel.blocks},
                       {"completed", kernel.completed},
                       {"matmul_messages", {{"iterate", 0}}}};
    if (!kernel.checked) json["checked"] = false;
    if (!kernel.auto_sync_origin.empty())
      json["auto_sync"] = {{"on", kernel.auto_sync}, {"origin", kernel.auto_sync_origin}};
    for (const auto& [name, amount] : kernel.counters) {
      const size_t dot = name.find('.');
      (dot == name.npos ? json["counters"][name] : json[name.substr(0, dot)][name.substr(dot + 1)]) = amount;
    }
    if (!kernel.profile) return json;
    json["time_us"] = to_value(kernel.profile->time_us);
    for (const Pipe pipe : kPipes)
      json["pipes"][std::string(name_of(pipe))]["busy_us"] =
          to_value(timing::mean_busy_us(*kernel.profile, index_of(pipe)));
    json["profile"] = to_value(*kernel.profile);
    json["profile"]["lines"] = each(kernel.lines);
    if (form_ != JsonForm::Final) json["profile"]["timeline"] = to_value(kernel.profile->timeline);
    return json;
  }

  base::Json write(const Rewrite& rewrite) const {
    base::Json json = {{"name", rewrite.name}, {"applied", rewrite.applied}, {"reason", rewrite.reason}};
    json.update(write(rewrite.at));
    if (rewrite.patched || !rewrite.patch_note.empty()) json["patched"] = rewrite.patched;
    set(json, "patch_note", rewrite.patch_note);
    if (!rewrite.constants.empty()) json["constants"] = rewrite.constants;
    set(json, "pointer", rewrite.pointer);
    if (rewrite.before_line > 0) json["before_line"] = rewrite.before_line;
    return json;
  }

  JsonForm form_;
};

template <class T>
void from_value(const base::Json& json, T& value);

struct FieldReader {
  const base::Json& json;

  const FieldReader& operator()(const char* name, auto& field) const {
    if (json.contains(name)) from_value(json[name], field);
    return *this;
  }
  void unless_zero(const char* name, uint64_t& field) const { (*this)(name, field); }
};

template <class T>
void from_value(const base::Json& json, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>)
    json.get_to(value);
  else if constexpr (requires { value.emplace_back(); })
    for (const base::Json& item : json) from_value(item, value.emplace_back());
  else
    value.fields(FieldReader{json});
}

std::string text_at(const base::Json& json, const char* key) {
  return json.contains(key) && !json[key].is_null() ? json[key].get<std::string>() : "";
}

template <class Enum>
Enum enum_at(const base::Json& json, const char* key, const auto& names) {
  const auto found = std::ranges::find(names, text_at(json, key));
  if (found == names.end()) throw base::InputError(fmt::format("unknown {} `{}`", key, text_at(json, key)));
  return static_cast<Enum>(found - names.begin());
}

Position read_position(const base::Json& json) {
  const auto bytes = base::children(json, "file_bytes").get<std::vector<uint8_t>>();
  const std::string file = bytes.empty() ? text_at(json, "file") : std::string(bytes.begin(), bytes.end());
  return {file.starts_with('/') ? file : base::absolute_path(file), json.value("line", 0U),
          json.value("column", 0U), text_at(json, "function")};
}

Label read_label(const base::Json& json) {
  Label label{{read_position(json), text_at(json, "api")},
              text_at(json, "text"),
              text_at(json, "pipe"),
              text_at(json, "core"),
              json.value("shared", false)};
  for (const base::Json& caller : base::children(json, "called_from"))
    label.call.callers.push_back(read_position(caller));
  return label;
}

Finding read_finding(const base::Json& json) {
  const std::optional<FindingKind> kind = diag::kind_named(text_at(json, "kind"));
  if (!kind) throw base::InputError(fmt::format("unknown kind `{}`", text_at(json, "kind")));
  Finding finding{.kind = *kind,
                  .severity = enum_at<Severity>(json, "severity", kSeverities),
                  .rule = text_at(json, "rule"),
                  .message = text_at(json, "message"),
                  .fix = text_at(json, "fix"),
                  .notes = base::children(json, "notes").get<std::vector<std::string>>(),
                  .count = json.value("count", uint64_t{1}),
                  .fingerprint = text_at(json, "fingerprint"),
                  .in_baseline = json.value("in_baseline", false),
                  .kernels = base::children(json, "kernels").get<std::set<std::string>>(),
                  .cause = text_at(json, "cause"),
                  .follows = json.value("follows", false)};
  if (json.contains("input")) finding.input = base::dump(json["input"]);
  if (json.contains("gain_us")) finding.gain_us = json["gain_us"].get<double>();
  for (const base::Json& core : base::children(json, "cores")) finding.cores.insert(core.get<std::string>());
  for (const base::Json& location : base::children(json, "locations")) {
    if (text_at(location, "role") == "caller")
      finding.other_callers.insert(read_position(location));
    else if (text_at(location, "role") != "folded")
      finding.labels.push_back(read_label(location));
  }
  for (const Label& label : finding.labels)
    for (const Position& caller : label.call.callers) finding.other_callers.erase(caller);
  for (const base::Json& buffer : base::children(json, "buffers"))
    finding.buffers.push_back({text_at(buffer, "name"), read_position(buffer)});
  for (const base::Json& edit : base::children(json, "edits"))
    finding.edits.push_back({enum_at<diag::Edit::Action>(edit, "action", kActions), read_position(edit),
                             text_at(edit, "api"),
                             base::children(edit, "lines").get<std::vector<std::string>>()});
  return finding;
}

// Each is accepted or not by itself, so they are folded again only after that.
void read_unfolded(const base::Json& json, std::vector<Finding>& findings) {
  const size_t head = findings.size();
  findings.push_back(read_finding(json));
  for (const base::Json& other : base::children(json, "folded")) {
    findings.push_back(read_finding(other));
    findings[head].count -= std::min(findings[head].count, findings.back().count);
  }
}

Kernel read_kernel(const base::Json& json) {
  Kernel kernel{text_at(json, "name"), json.value("blocks", 0U), json.value("completed", true)};
  kernel.checked = json.value("checked", true);
  if (json.contains("auto_sync")) {
    kernel.auto_sync = json["auto_sync"].value("on", true);
    kernel.auto_sync_origin = text_at(json["auto_sync"], "origin");
  }
  for (auto group = json.begin(); group != json.end(); ++group) {
    if (!group->is_object() || group.key() == "profile") continue;
    const std::string prefix = group.key() == "counters" ? "" : group.key() + ".";
    for (auto counter = group->begin(); counter != group->end(); ++counter)
      if (counter->is_number_unsigned()) kernel.counters[prefix + counter.key()] = counter->get<uint64_t>();
  }
  if (!json.contains("profile")) return kernel;
  const base::Json& profile = json["profile"];
  from_value(profile, kernel.profile.emplace());
  if (profile.contains("timeline")) from_value(profile["timeline"], kernel.profile->timeline);
  for (const base::Json& line : base::children(profile, "lines")) kernel.lines.push_back(read_position(line));
  return kernel;
}

Report read_whole(const base::Json& json) {
  if (!json.is_object() ||
      !(json.contains("findings") || json.contains("kernels") || json.contains("rewrites")))
    throw base::InputError("it has no findings and no kernels");
  if (const int version = json.value("version", kFormatVersion); version != kFormatVersion)
    throw base::InputError(
        fmt::format("it has format version {}, and this Jumar reads {}", version, kFormatVersion));
  Report report{text_at(json, "arch"), text_at(json, "arch_source"), text_at(json, "soc")};
  if (json.contains("made_by") && json["made_by"].is_object())
    for (const auto& [tool, version] : json["made_by"].items())
      if (version.is_string()) report.made_by[tool] = version.get<std::string>();
  report.incomplete = json.value("incomplete", false);
  for (const base::Json& finding : base::children(json, "findings")) read_unfolded(finding, report.findings);
  for (const base::Json& finding : base::children(json, "suppressed"))
    report.suppressed.push_back(read_finding(finding));
  for (const base::Json& kernel : base::children(json, "kernels"))
    report.kernels.push_back(read_kernel(kernel));
  for (const base::Json& rewrite : base::children(json, "rewrites"))
    report.rewrites.push_back({text_at(rewrite, "name"), rewrite.value("applied", false),
                               text_at(rewrite, "reason"), read_position(rewrite),
                               rewrite.value("patched", false), text_at(rewrite, "patch_note"),
                               rewrite.value("constants", std::map<std::string, int64_t>()),
                               text_at(rewrite, "pointer"), rewrite.value("before_line", 0)});
  for (const base::Json& at : base::children(json, "never_ran"))
    report.coverage.never_ran.insert(read_position(at));
  for (const base::Json& at : base::children(json, "ran")) report.coverage.ran.insert(read_position(at));
  return report;
}

}  // namespace

std::string json_string(std::string_view text) { return base::Json(base::valid_utf8(text)).dump(); }

std::string_view jumar_version() { return JUMAR_VERSION; }

std::string to_json(const Report& report, JsonForm form) {
  return base::dump(Writer(form).write(report), form == JsonForm::Final ? 2 : -1);
}

Report from_json(std::string_view text, const std::string& origin) {
  try {
    return read_whole(base::Json::parse(text));
  } catch (const std::exception& error) {
    std::string_view why = error.what();
    if (why.starts_with("[json.")) why.remove_prefix(why.find(']') + 2);
    throw base::InputError(fmt::format("{} is not a Jumar report: {}", origin, why));
  }
}

Report read_report(const std::filesystem::path& file) {
  return from_json(base::decoded(base::read_text(file)), file.string());
}

}  // namespace jumar::report
