// The [timing] section.
#include "arch/speeds.h"
#include "arch/toml_values.h"

namespace jumar::arch {
namespace {

// The model divides by a rate. A chip without SIMT needs no constants for it.
enum class Kind : uint8_t { Plain, Rate, Simt };

struct Constant {
  std::string_view name;
  double Speeds::* member;
  Kind kind = Kind::Plain;
};

constexpr Constant kConstants[] = {
    {"launch_us", &Speeds::launch_us},
    {"core_start_us", &Speeds::core_start_us},
    {"block_us", &Speeds::block_us},
    {"scalar_step", &Speeds::scalar_step},
    {"issue", &Speeds::issue},
    {"matmul_issue", &Speeds::matmul_issue},
    {"matmul_setup", &Speeds::matmul_setup},
    {"scalar_access", &Speeds::scalar_access},
    {"queue_depth", &Speeds::queue_depth, Kind::Rate},
    {"flag", &Speeds::flag},
    {"cross_core_flag", &Speeds::cross_core_flag},
    {"message", &Speeds::message},
    {"hbm_gbps", &Speeds::hbm_gbps, Kind::Rate},
    {"l2_gbps", &Speeds::l2_gbps, Kind::Rate},
    {"hbm_latency", &Speeds::hbm_latency},
    {"l2_latency", &Speeds::l2_latency},
    {"page_walk", &Speeds::page_walk},
    {"fetch_bytes", &Speeds::fetch_bytes, Kind::Rate},
    {"write_back_cost", &Speeds::write_back_cost},
    {"straddle_cost", &Speeds::straddle_cost},
    {"uncached_cost", &Speeds::uncached_cost},
    {"same_line_cost", &Speeds::same_line_cost},
    {"copy", &Speeds::copy},
    {"nz_copy", &Speeds::nz_copy},
    {"burst", &Speeds::burst},
    {"gm_to_ub", &Speeds::gm_to_ub, Kind::Rate},
    {"gm_to_l1", &Speeds::gm_to_l1, Kind::Rate},
    {"to_gm", &Speeds::to_gm, Kind::Rate},
    {"fixpipe", &Speeds::fixpipe, Kind::Rate},
    {"l1_to_l0a", &Speeds::l1_to_l0a, Kind::Rate},
    {"l1_to_l0b", &Speeds::l1_to_l0b, Kind::Rate},
    {"load_head", &Speeds::load_head},
    {"load_latency", &Speeds::load_latency},
    {"l1_conflict", &Speeds::l1_conflict},
    {"mmad_head", &Speeds::mmad_head},
    {"mmad_latency", &Speeds::mmad_latency},
    {"float_macs", &Speeds::float_macs, Kind::Rate},
    {"vector_head", &Speeds::vector_head},
    {"vector_latency", &Speeds::vector_latency},
    {"vector_repeat", &Speeds::vector_repeat},
    {"register_op", &Speeds::register_op},
    {"register_access", &Speeds::register_access},
    {"simt_dispatch", &Speeds::simt_dispatch, Kind::Simt},
    {"simt_setup", &Speeds::simt_setup, Kind::Simt},
    {"simt_cold", &Speeds::simt_cold, Kind::Simt},
    {"simt_warp", &Speeds::simt_warp, Kind::Simt},
    {"simt_step", &Speeds::simt_step, Kind::Simt},
    {"simt_access", &Speeds::simt_access, Kind::Simt},
    {"simt_line", &Speeds::simt_line, Kind::Simt},
    {"simt_round_trip", &Speeds::simt_round_trip, Kind::Simt},
    {"simt_ub_turn", &Speeds::simt_ub_turn, Kind::Simt},
    {"atomic_returning", &Speeds::atomic_returning, Kind::Simt},
    {"atomic_posted", &Speeds::atomic_posted, Kind::Simt},
    {"atomic_trip", &Speeds::atomic_trip, Kind::Simt},
};

// The last figure of a row stands for wider elements too.
void read_opcodes(const Entry& section, OpcodeTable& table) {
  for (const Entry& entry : section.table()) {
    OpcodeTable::Row& row =
        table[static_cast<Opcode>(entry.choice("opcode", entry.key, kNamesOf<Opcode, kOpcodeCount>))];
    const std::vector<Entry> figures = entry.array();
    if (figures.empty() || figures.size() > row.size())
      entry.reject(fmt::format("`{}` takes one to three numbers", entry.key));
    for (size_t width = 0; width < row.size(); ++width)
      row[width] = figures[std::min(width, figures.size() - 1)].amount();
  }
}

}  // namespace

void read_timing(const Entry& section, bool needs_plain, bool needs_simt, Speeds& speeds) {
  for (const Entry& entry : section.table()) {
    if (entry.key == "calibrated") {
      speeds.calibrated = entry.flag();
      continue;
    }
    if (entry.key == "cycles" || entry.key == "slots") {
      read_opcodes(entry, entry.key == "cycles" ? speeds.cycles : speeds.slots);
      continue;
    }
    const Constant& constant =
        kConstants[entry.choice("constant", entry.key, kConstants | std::views::transform(&Constant::name))];
    speeds.*constant.member = entry.amount();
    if (constant.kind == Kind::Rate && entry.amount() < 1)
      entry.reject(fmt::format("`{}` must be at least 1", entry.key));
  }
  for (const Constant& constant : kConstants)
    if ((constant.kind == Kind::Simt ? needs_simt : needs_plain) &&
        !section.value.as_table()->contains(constant.name))
      section.reject(fmt::format("[timing] lacks `{}`", constant.name));
}

}  // namespace jumar::arch
