#include "library/matmul/feed.h"

#include "jumar/abi/cube.h"
#include "jumar/abi/routines.h"
#include "library/matmul/l0_loads.h"

namespace jumar::matmul {
namespace {

constexpr int64_t kLongestPitch = 65535;  // of a converting copy, in elements
constexpr int64_t kMostRows = 4096;       // that one converting copy takes

// Copies a block of `from` into fractals whose columns are `to.pitch` rows high.
void copy_to_fractals(const char* name, const Stored& to, const Stored& from, Span rows, Span columns) {
  if (from.fractals) {
    const auto count = static_cast<uint64_t>(divide_up(columns.size, block_elements(from.type)));
    return abi::copy_strided({name, to.data, from.at(rows.begin, columns.begin), from.type},
                             rows.size * kBlockBytes,
                             {count, from.pitch * kBlockBytes, to.pitch * kBlockBytes}, {});
  }
  const int64_t per_byte = bits_of(from.type) == 4 ? 2 : 1;  // four-bit types move as bytes
  const int64_t pitch = from.pitch / per_byte;
  const int64_t batch = pitch > kLongestPitch ? 1 : kMostRows;
  for (int64_t row = 0; row < rows.size; row += batch)
    abi::copy_nd_to_nz({name, to.at(row, 0), from.at(rows.begin + row, columns.begin), from.type},
                       {.rows = std::min(batch, rows.size - row),
                        .columns = divide_up(columns.size, per_byte),
                        .src_pitch = std::min(pitch, kLongestPitch),
                        .dst_column_stride = to.pitch});
}

Span groups_of(Span k) { return {k.begin / kGroupK, divide_up(k.size, kGroupK)}; }

// In L1, scales form the fractals of a matrix with a row for each group along k.
void copy_scales(const char* name, const abi::Operand& l1, const Factor& factor, Span outer, Span groups) {
  const Stored& from = *factor.scales;
  if (from.fractals || !factor.scales_k_inner)
    return copy_to_fractals(name, {l1, from.type, true, groups.size}, from, groups, outer);
  abi::copy_nd_to_nz({name, l1, from.at(outer.begin, groups.begin), from.type},
                     {.rows = groups.size,
                      .columns = outer.size,
                      .src_pitch = from.pitch,
                      .dst_column_stride = groups.size,
                      .column_major = true});
}

// A strip of 32 bytes at a time goes to UB, becomes two columns of fractals there, and goes on to L1.
void restore_to_fractals(machine::Core& core, const char* name, const Job& job, const Stored& to, Span rows,
                         Span columns) {
  using namespace abi::vector;
  const Factor& factor = job.b;
  const Stored from{factor.values.data, DataType::Int8, factor.values.fractals, factor.values.pitch};
  const int64_t most_rows =
      static_cast<int64_t>(job.scratch.length) / (3 * kBlockBytes) / kFractalRows * kFractalRows;
  const abi::Operand bytes = job.scratch, halves = job.scratch + most_rows * kBlockBytes;
  for (int64_t row = 0; row < rows.size; row += most_rows) {
    for (int64_t column = 0, width = 0; column < columns.size; column += width) {
      const int64_t height = std::min(most_rows, rows.size - row);
      const int64_t lead = from.fractals ? (columns.begin + column) % kBlockBytes : 0;
      width = std::min<int64_t>(kBlockBytes - lead, columns.size - column);
      const auto count = static_cast<uint64_t>(height);
      const auto from_here = [&](Argument table) {
        if (table.form == Form::Vector)
          table.tensor = table.tensor + 2 * (factor.k_inner ? rows.begin + row : columns.begin + column);
        return table;
      };
      core.order(Pipe::V, Pipe::MTE2);
      abi::copy_strided(
          {name, bytes, from.at(rows.begin + row, columns.begin + column - lead) + lead, from.type}, width,
          {count, from.fractals ? kBlockBytes : from.pitch, kBlockBytes}, {});
      core.order(Pipe::MTE2, Pipe::V);
      quantize({"AscendAntiQuant"}, {.dst = {halves, DataType::Half, Form::Vector},
                                     .src = {bytes, DataType::Int8, Form::Vector},
                                     .scale = from_here(factor.anti_quant->scale),
                                     .offset = from_here(factor.anti_quant->offset),
                                     .extents = {height, width, kBlockBytes},
                                     .tile_rows = factor.k_inner ? 1 : height,
                                     .tile_columns = factor.k_inner ? width : 1,
                                     .offset_first = true,
                                     .scale_type = DataType::Half,
                                     .offset_type = DataType::Half});
      core.order(Pipe::V, Pipe::MTE3);
      for (int64_t half = 0; half < width; half += kFractalRows)
        abi::copy_strided({name, to.at(row, column + half), halves + 2 * half, DataType::Half},
                          2 * std::min(kFractalRows, width - half), {count, 2 * kBlockBytes, kBlockBytes},
                          {});
      core.order(Pipe::MTE3, Pipe::V);
    }
  }
  core.order(Pipe::MTE3, Pipe::MTE2);  // which is the pipe that the panel's readers wait for
}

void fill_l1(const char* name, const abi::Operand& l1, DataType type, int64_t bytes, uint64_t element) {
  abi::fill({.api = name, .dst = l1, .type = type},
            {.count = divide_up(bytes, kFractalBytes), .length = kFractalBytes / kBlockBytes}, element);
}

}  // namespace

void copy_row_to_l1(const char* name, const abi::Operand& l1, const abi::Operand& gm, int64_t bytes) {
  copy_to_fractals(name, {l1, DataType::Half, true, 1}, {gm, DataType::Half, false, bytes / 2}, {0, 1},
                   {0, bytes / 2});
}

Feed::Feed(machine::Core& core, Space l0)
    : core_(core),
      l0_(l0),
      name_(l0 == Space::L0A ? "Matmul (load of A)" : "Matmul (load of B)"),
      panels_(core, Space::L1, Pipe::MTE2, Pipe::MTE1),
      blocks_(core, l0, Pipe::MTE1, Pipe::M) {}

void Feed::arrange(const FactorPlan& plan, int64_t l1_offset) {
  plan_ = plan;
  panels_.arrange(l1_offset, plan.panels, plan.panel_bytes);
  blocks_.arrange(0, plan.l0_blocks, core_.architecture().capacity(l0_) / plan.l0_blocks);
}

void Feed::drain() {
  panels_.drain();
  blocks_.drain();
}

abi::Operand Feed::block(const Job& job, const Factor& factor, Span outer, Span k, api::CopyIn copy_in) {
  return blocks_.get({static_cast<int64_t>(job.serial), outer.begin, k.begin}, [&](const abi::Operand& l0) {
    load(factor, panel_of(job, factor, outer, k, copy_in), outer, k, l0);
  });
}

Feed::Panel Feed::panel_of(const Job& job, const Factor& factor, Span outer, Span k, api::CopyIn copy_in) {
  // What the user has put in L1 is one panel that needs no copy.
  Panel panel{{0, factor.size}, {0, job.k}, factor.values};
  if (factor.scales) {
    panel.companion = factor.scales->data;
    panel.companion_outer = panel.outer;
    panel.companion_k = {0, factor.scales->pitch * kGroupK};
  }
  if (plan_.panels == 0) return panel;

  const Span part_outer = piece_at(outer.begin, plan_.outer, factor.size);
  const Span part_k = piece_at(k.begin, plan_.k, job.k);
  const bool copies_values = plan_.value_bytes > 0;
  const bool copies_companion = factor.sparse_index || (factor.scales && panel.companion.space != Space::L1);
  const auto place = [&](const abi::Operand& slot) {
    if (copies_values) {
      const int64_t height = factor.k_inner_in_l1() ? round_up(part_outer.size, factor.outer_unit())
                                                    : round_up(part_k.size, factor.k_unit());
      panel.outer = part_outer, panel.k = part_k, panel.values = {slot, factor.values.type, true, height};
    }
    if (copies_companion)
      panel.companion = slot + plan_.value_bytes, panel.companion_outer = part_outer,
      panel.companion_k = part_k;
  };
  place(panels_.get({static_cast<int64_t>(job.serial), part_outer.begin, part_k.begin},
                    [&](const abi::Operand& slot) {
                      place(slot);
                      if (copies_values) copy_values(job, factor, panel, copy_in);
                      if (copies_companion) copy_companion(factor, panel);
                    }));
  return panel;
}

void Feed::copy_values(const Job& job, const Factor& factor, const Panel& panel, api::CopyIn copy_in) const {
  const int64_t bytes = block_bytes(factor, panel.outer.size, panel.k.size);
  if (factor.constant) return fill_l1(name_, panel.values.data, factor.values.type, bytes, *factor.constant);
  if (copy_in) {
    const machine::Core::ActingFor own_lines(core_, {});
    const bool left = l0_ == Space::L0A;
    const Span rows = left ? panel.outer : panel.k, columns = left ? panel.k : panel.outer;
    return copy_in(
        panel.values.data.address, bytes, reinterpret_cast<const void*>(factor.values.data.address),
        rows.begin / (left ? factor.base : job.base_k), columns.begin / (left ? job.base_k : factor.base),
        rows.size, columns.size, job.callback_info, job.callback_data);
  }
  // A scaled Mmad sums whole groups, so the end of the last one must be zero.
  if (factor.scales && panel.k.size % kGroupK != 0) {
    fill_l1(name_, panel.values.data, DataType::UInt16, bytes, 0);
    core_.order(Pipe::MTE2, Pipe::MTE2);
  }
  const Span k = factor.sparse_index ? Span{panel.k.begin / 2, divide_up(panel.k.size, 2)} : panel.k;
  const Span rows = factor.k_inner ? panel.outer : k, columns = factor.k_inner ? k : panel.outer;
  if (factor.anti_quant) return restore_to_fractals(core_, name_, job, panel.values, rows, columns);
  if (!factor.transposed_by_copy) return copy_to_fractals(name_, panel.values, factor.values, rows, columns);
  // A column of fractals is a narrow matrix of its own.
  const Stored& from = factor.values;
  const int64_t strip = from.fractals ? block_elements(from.type) : columns.size;
  for (int64_t column = 0; column < columns.size; column += strip)
    abi::copy_nd_to_nz(
        {name_, panel.values.at(column, 0), from.at(rows.begin, columns.begin + column), from.type},
        {.rows = std::min(strip, columns.size - column),
         .columns = rows.size,
         .src_pitch = from.fractals ? strip : from.pitch,
         .dst_column_stride = panel.values.pitch,
         .column_major = true,
         .by_library = true});
}

void Feed::copy_companion(const Factor& factor, const Panel& panel) const {
  const Span outer = panel.companion_outer, groups = groups_of(panel.companion_k);
  if (factor.scales) return copy_scales(name_, panel.companion, factor, outer, groups);
  constexpr int64_t kRowBytes = kGroupK / 8;
  const int64_t column_bytes = round_up(outer.size, kFractalRows) * kRowBytes;
  const int64_t gm_column_bytes = round_up(factor.whole_size, kFractalRows) * kRowBytes;
  const abi::Operand from = *factor.sparse_index + (groups.begin * gm_column_bytes + outer.begin * kRowBytes);
  abi::copy_strided({name_, panel.companion, from, DataType::UInt8}, column_bytes,
                    {static_cast<uint64_t>(groups.size), gm_column_bytes, column_bytes}, {});
}

void Feed::load(const Factor& factor, const Panel& panel, Span outer, Span k, const abi::Operand& l0) const {
  const BlockLoad block{.name = name_,
                        .l0 = l0,
                        .panel = panel.values,
                        .k_inner = factor.k_inner_in_l1(),
                        .outer = {outer.begin - panel.outer.begin, round_up(outer.size, factor.outer_unit())},
                        .k = {k.begin - panel.k.begin, round_up(k.size, factor.k_unit())}};
  if (factor.sparse_index) return load_sparse_block(block, panel.companion);
  load_block(core_.architecture(), block);
  if (!factor.scales) return;
  const int64_t groups = divide_up(k.size, kGroupK);
  abi::cube::load_scales({name_, l0, panel.companion, DataType::Fp8E8M0},
                         {.x_start = (outer.begin - panel.companion_outer.begin) / kFractalRows,
                          .y_start = (k.begin - panel.companion_k.begin) / kGroupK,
                          .x_step = divide_up(outer.size, kFractalRows),
                          .y_step = groups,
                          .src_stride = groups_of(panel.companion_k).size,
                          .dst_stride = groups});
}

}  // namespace jumar::matmul
