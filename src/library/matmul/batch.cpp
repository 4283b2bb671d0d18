// A batch is a list of ordinary jobs that differ in where their matrices start.
#include <algorithm>

#include "jumar/abi/copy.h"
#include "library/matmul/settings.h"

namespace jumar::matmul {
namespace {

using api::BatchLayout;

// Where the matrices of a batch are. The axes B, N and G number them; each is `rows` by `columns`.
struct Arrangement {
  BatchLayout layout;
  int64_t b, heads, rows, columns;  // heads is N times G
  int64_t dense_stride;             // elements between matrices that do not interleave

  bool interleaved() const { return layout == BatchLayout::BSNGD || layout == BatchLayout::SBNGD; }
  int64_t pitch() const { return (layout == BatchLayout::SBNGD ? b : 1) * heads * columns; }
  int64_t offset(int64_t index) const {
    if (layout == BatchLayout::BSNGD) return index / heads * rows * pitch() + index % heads * columns;
    return index * (layout == BatchLayout::SBNGD ? columns : dense_stride);
  }
};

int64_t dense_elements(const Factor& factor, int64_t k) {
  const int64_t rows = factor.k_inner ? factor.size : k, columns = factor.k_inner ? k : factor.size;
  return factor.values.fractals ? factor.values.pitch * round_up(columns, block_elements(factor.values.type))
                                : rows * factor.values.pitch;
}

void select(Factor& factor, const Arrangement& arrangement, int64_t index) {
  factor.values.data = factor.values.data + bytes_of(factor.values.type, arrangement.offset(index));
  if (arrangement.interleaved()) factor.values.pitch = arrangement.pitch();
}

}  // namespace

std::vector<BatchItem> list_batch(machine::Core& core, const Job& job, const TCubeTiling& t,
                                  const api::Batch& batch, uint32_t round, const Canvas& c) {
  const api::Description& description = job.description;
  const int64_t count = std::max(batch.a_count, batch.b_count);
  if (batch.a_count == 0 || batch.b_count == 0 || count % batch.a_count != 0 || count % batch.b_count != 0) {
    core.error(FindingKind::MatmulMisuse,
               "batches of {} and {} matrices cannot be paired: one must divide the other", batch.a_count,
               batch.b_count);
    core.abort_launch();
  }
  if (job.a.scales) core.unsupported("a batch of MX matrices");
  // The manual does not say which of the last results each matrix would add to.
  if (batch.accumulate && count > 1) core.unsupported("partial sums in a batch of several matrices");
  const Arrangement a{
      description.a.layout, t.ALayoutInfoB, t.ALayoutInfoN * t.ALayoutInfoG,
      t.ALayoutInfoS,       t.ALayoutInfoD, batch.a_stride ? batch.a_stride : dense_elements(job.a, job.k)};
  const Arrangement b{
      description.b.layout, t.BLayoutInfoB, t.BLayoutInfoN * t.BLayoutInfoG,
      t.BLayoutInfoS,       t.BLayoutInfoD, batch.b_stride ? batch.b_stride : dense_elements(job.b, job.k)};
  const Arrangement results{description.c.layout, t.CLayoutInfoB,  t.CLayoutInfoN * t.CLayoutInfoG,
                            t.CLayoutInfoS1,      t.CLayoutInfoS2, c.bytes() / bytes_of(c.type, 1)};
  for (const Arrangement& each : {a, b, results})
    if (each.interleaved() && each.pitch() <= 0) {
      core.error(FindingKind::MatmulMisuse, "the tiling does not describe this batch layout")
          .fix("call `SetALayout`, `SetBLayout` and `SetCLayout` before `GetTiling`");
      core.abort_launch();
    }

  // If C has no G axis, the products along G are summed.
  const bool reduces = description.c.layout != BatchLayout::Normal && t.CLayoutInfoG == 1;
  const int64_t summed =
      reduces ? std::clamp<int64_t>(std::max(t.ALayoutInfoG, t.BLayoutInfoG), 1, count) : 1;
  std::vector<BatchItem> items;
  for (int64_t index = round * count; index < (round + 1) * count; ++index) {
    Job one = job;
    one.serial = new_serial(core);
    select(one.a, a, index * batch.a_count / count);
    select(one.b, b, index * batch.b_count / count);
    Canvas canvas = c;
    canvas.data = c.data + bytes_of(c.type, results.offset(index / summed));
    if (results.interleaved()) canvas.columns = results.pitch();
    if (index % summed != 0) one.bias.reset(), canvas.atomic = static_cast<uint8_t>(abi::Atomic::Add);
    if (one.bias && description.config.isBiasBatch)
      one.bias = *one.bias + bytes_of(description.bias.type, index / summed * job.b.size);
    items.push_back({std::make_shared<const Job>(std::move(one)), canvas});
  }
  return items;
}

}  // namespace jumar::matmul
