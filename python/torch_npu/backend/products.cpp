// On a chip torch's products of 16-bit floats run on the cube, so tests expect a kernel to match them to the
// bit. BLAS sums k in blocks; this sums it in order, as Jumar's Mmad does.
#include "cpu_kernels.h"

namespace jumar::npu {
namespace {

constexpr int64_t kRows = 4, kColumns = 16;

// `a` has whole groups of kRows rows, and `panel` is k rows of kColumns. A product of two narrow floats is
// exact in float, so it does not matter whether the multiply and the add are fused.
#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void multiply_panel(const float* a, const float* panel, float* c, int64_t m, int64_t k, int64_t pitch) {
  using Row = float __attribute__((vector_size(kColumns * sizeof(float)), aligned(sizeof(float))));
  for (int64_t row = 0; row < m; row += kRows) {
    Row first{}, second{}, third{}, fourth{};
    for (int64_t at = 0; at < k; ++at) {
      const Row b = reinterpret_cast<const Row*>(panel)[at];
      first += a[row * k + at] * b;
      second += a[(row + 1) * k + at] * b;
      third += a[(row + 2) * k + at] * b;
      fourth += a[(row + 3) * k + at] * b;
    }
    *reinterpret_cast<Row*>(c + row * pitch) = first;
    *reinterpret_cast<Row*>(c + (row + 1) * pitch) = second;
    *reinterpret_cast<Row*>(c + (row + 2) * pitch) = third;
    *reinterpret_cast<Row*>(c + (row + 3) * pitch) = fourth;
  }
}

at::Tensor batched_product(const at::Tensor& left, const at::Tensor& right) {
  const int64_t batch = left.size(0), m = left.size(1), k = left.size(2), n = right.size(2);
  const at::Tensor a = at::constant_pad_nd(left, {0, 0, 0, -m & (kRows - 1)}).contiguous();
  const at::Tensor c = at::empty({batch, a.size(1), n + (-n & (kColumns - 1))}, at::kFloat);
  const at::Tensor panels = at::constant_pad_nd(right, {0, c.size(2) - n})
                                .unflatten(2, {c.size(2) / kColumns, kColumns})
                                .transpose(1, 2)
                                .contiguous();
  const float* panel = panels.data_ptr<float>();
  for (int64_t one = 0; one < batch; ++one)
    for (int64_t column = 0; column < n; column += kColumns, panel += k * kColumns)
      multiply_panel(a.data_ptr<float>() + one * a.size(1) * k, panel,
                     c.data_ptr<float>() + one * c.size(1) * c.size(2) + column, a.size(1), k, c.size(2));
  return c.narrow(1, 0, m).narrow(2, 0, n).contiguous();
}

}  // namespace

std::optional<at::Tensor> product_in_order(const c10::OperatorHandle& op,
                                           const torch::jit::Stack& arguments) {
  const auto& [name, overload] = op.operator_name();
  const int64_t rank = name == "aten::mm" ? 2 : name == "aten::bmm" ? 3 : 0;
  if (rank == 0 || !(overload.empty() || overload == "out")) return {};
  for (const c10::IValue& argument : arguments)
    if (argument.toTensor().scalar_type() != at::kFloat) return {};
  const at::Tensor &a = arguments[0].toTensor(), &b = arguments[1].toTensor();
  if (a.dim() != rank || b.dim() != rank || a.size(-1) != b.size(-2) || a.numel() == 0 || b.numel() == 0 ||
      (rank == 3 && a.size(0) != b.size(0)))
    return {};
  const at::Tensor c = rank == 3 ? batched_product(a, b) : batched_product(a.unsqueeze(0), b.unsqueeze(0))[0];
  return overload.empty() ? c : arguments[2].toTensor().resize_(c.sizes()).copy_(c);
}

}  // namespace jumar::npu
