// The vendor profiler's tables, with its names for files and columns, so that scripts written for it work.
#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "report/profile/writers.h"

namespace jumar::report {
namespace {

using timing::CoreProfile;
using timing::Profile;
using Row = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view kReadme =
    R"(Jumar wrote these files. Every time in them is modelled; no chip was used.

Not modelled, and always 0: aic_icache_miss_rate, aiv_icache_miss_rate, Device_id, Device Id, Pid.
Columns of the vendor's profiler that are missing here are not modelled either.
)";

// A spreadsheet would run a cell that starts like a formula.
std::string cell_of(std::string text) {
  text = base::printable(text);
  if (!text.empty() && std::string_view("=+-@").find(text[0]) != text.npos) text.insert(0, "'");
  if (text.find_first_of(",\"") == text.npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string table_of(const std::vector<Row>& rows) {
  std::string text;
  const auto add_line = [&](const Row& row, auto part) {
    for (const auto& column : row) text += cell_of(column.*part) + (&column == &row.back() ? '\n' : ',');
  };
  if (!rows.empty()) add_line(rows.front(), &Row::value_type::first);
  for (const Row& row : rows) add_line(row, &Row::value_type::second);
  return text;
}

std::string number(double value) { return fmt::format("{:.3f}", value); }

struct Unit {
  const char* prefix;
  std::vector<std::pair<const char*, Pipe>> pipes;

  bool has(const CoreProfile& core) const {
    return (core.kind == "vector") == (prefix == std::string_view("aiv"));
  }
};

// op_summary calls the cube pipe "mac"; the files of `msprof op` call it "cube".
std::array<Unit, 2> units(const char* cube_pipe, bool coupled) {
  using enum Pipe;
  return {Unit{"aic",
               {{cube_pipe, M},
                {"scalar", S},
                {"mte1", MTE1},
                {"mte2", MTE2},
                {"mte3", MTE3},
                coupled ? std::pair{"vec", V} : std::pair{"fixpipe", FIX}}},
          Unit{"aiv", {{"vec", V}, {"scalar", S}, {"mte2", MTE2}, {"mte3", MTE3}}}};
}

// Means over those of `cores` that are of each kind; cycles are a sum, as in the vendor's files.
void add_pipe_columns(Row& row, const Profile& profile, std::span<const CoreProfile> cores, bool summary) {
  for (const Unit& unit : units(summary ? "mac" : "cube", cores.front().kind == "coupled")) {
    const double count =
        std::ranges::count_if(cores, [&](const CoreProfile& core) { return unit.has(core); });
    const auto mean = [&](const auto& figure) {
      double total = 0;
      for (const CoreProfile& core : cores) total += unit.has(core) ? figure(core) / count : 0;
      return total;
    };
    const auto add = [&](std::string_view name, const std::string& value) {
      row.emplace_back(fmt::format("{}_{}", unit.prefix, name), count > 0 || summary ? value : "NA");
    };
    const double time = mean([](const CoreProfile& core) { return core.time_us; });
    add("time(us)", number(time));
    if (summary && row.back().first == "aic_time(us)") row.back().first = "aicore_time(us)";
    add("total_cycles", fmt::format("{:.0f}", time * count * profile.clock_mhz));
    for (const auto& [name, pipe] : unit.pipes) {
      const double busy = mean([pipe](const CoreProfile& core) { return core.busy_us.at(index_of(pipe)); });
      add(fmt::format("{}_time(us)", name), number(busy));
      add(fmt::format("{}_ratio", name), number(time > 0 ? busy / time : 0));
    }
    add("icache_miss_rate", "0");
  }
}

struct Launch {
  std::string type;
  size_t mix_blocks;
};

Launch launch_of(const Kernel& kernel) {
  const std::vector<CoreProfile>& cores = kernel.profile->cores;
  const size_t vector = std::ranges::count(cores, "vector", &CoreProfile::kind), cube = cores.size() - vector;
  if (vector && cube) return {"mix", kernel.blocks * vector / cube};
  return {vector ? "vector" : "cube", 0};
}

Row summary_row(const Kernel& kernel, size_t task, double start_us) {
  const auto [type, mix_blocks] = launch_of(kernel);
  Row row = {{"Device_id", "0"},
             {"Task ID", std::to_string(task)},
             {"Op Name", kernel.name},
             {"OP Type", kernel.name},
             {"Task Type", type == "mix"    ? "MIX_AIC"
                           : type == "cube" ? "AI_CORE"
                                            : "AI_VECTOR_CORE"},
             {"Task Start Time(us)", number(start_us)},
             {"Task Duration(us)", number(kernel.profile->time_us)},
             {"Block Dim", std::to_string(kernel.blocks)},
             {"Mix Block Dim", std::to_string(mix_blocks)}};
  add_pipe_columns(row, *kernel.profile, kernel.profile->cores, true);
  row.emplace_back("Source", "modelled by Jumar");
  return row;
}

std::map<std::string, std::vector<Row>> tables_of(const Kernel& kernel) {
  const Profile& profile = *kernel.profile;
  const auto [type, mix_blocks] = launch_of(kernel);
  std::map<std::string, std::vector<Row>> tables;
  tables["OpBasicInfo"] = {{{"Op Name", kernel.name},
                            {"Op Type", type},
                            {"Task Duration(us)", number(profile.time_us)},
                            {"Block Dim", std::to_string(kernel.blocks)},
                            {"Mix Block Dim", mix_blocks ? std::to_string(mix_blocks) : "NA"},
                            {"Device Id", "0"},
                            {"Pid", "0"},
                            {"Current Freq", std::to_string(profile.clock_mhz)},
                            {"Rated Freq", std::to_string(profile.clock_mhz)}}};
  std::map<std::pair<uint32_t, std::string>, size_t> seen;
  for (const CoreProfile& core : profile.cores) {
    const bool vector = core.kind == "vector";
    const Row place = {
        {"block_id", std::to_string(core.group)},
        {"sub_block_id", fmt::format("{}{}", vector ? "vector" : "cube", seen[{core.group, core.kind}]++)}};
    add_pipe_columns(tables["PipeUtilization"].emplace_back(place), profile, {&core, 1}, false);

    const auto rate = [&](double amount) { return core.time_us > 0 ? amount / core.time_us : 0; };
    Row& memory = tables["Memory"].emplace_back(place);
    for (const char* unit : {"aic", "aiv"}) {
      const auto add = [&](std::string_view name, const std::string& value) {
        memory.emplace_back(fmt::format("{}_{}", unit, name), vector == (unit[2] == 'v') ? value : "NA");
      };
      add("main_mem_read_bw(GB/s)", number(rate(core.gm_read_bytes / 1000.0)));
      add("main_mem_write_bw(GB/s)", number(rate(core.gm_written_bytes / 1000.0)));
      add("mte2_instructions", std::to_string(core.instructions.at(index_of(Pipe::MTE2))));
      add("mte3_instructions", std::to_string(core.instructions.at(index_of(Pipe::MTE3))));
    }
    memory.emplace_back("read_main_memory_datas(KB)", number(core.gm_read_bytes / 1024.0));
    memory.emplace_back("write_main_memory_datas(KB)", number(core.gm_written_bytes / 1024.0));
    tables["ResourceConflictRatio"].emplace_back(place).emplace_back(
        "aiv_vec_total_cflt_ratio", vector ? number(rate(core.bank_conflict_us)) : "NA");
  }
  return tables;
}

}  // namespace

void write_csv_files(const Report& report, const std::filesystem::path& folder) {
  std::vector<Row> summary;
  std::set<std::string> names;
  double now = 0;
  for (const Kernel& kernel : report.kernels) {
    if (!kernel.profile || kernel.profile->cores.empty()) continue;
    summary.push_back(summary_row(kernel, summary.size(), now));
    now += kernel.profile->time_us;
    // Each kernel's first launch has tables of its own; the first of all has them at the top.
    if (!names.insert(kernel.name).second) continue;
    const auto own_folder =
        summary.size() == 1 ? folder : folder / fmt::format("task_{}", summary.size() - 1);
    for (const auto& [name, rows] : tables_of(kernel))
      base::write_file(own_folder / (name + ".csv"), table_of(rows));
  }
  base::write_file(folder / "mindstudio_profiler_output" / "op_summary_0.csv", table_of(summary));
  base::write_file(folder / "README.txt", kReadme);
}

}  // namespace jumar::report
