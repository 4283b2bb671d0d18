"""A Triton-Ascend script as one would write it for a chip. Run it with `jumar run`."""

import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    at = tl.program_id(0) * columns + lanes
    row = tl.load(x + at, lanes < columns, other=-float("inf"))
    shares = tl.exp(row - tl.max(row))
    tl.store(out + at, shares / tl.sum(shares), lanes < columns)


x = torch.randn(200, 781, device="npu")
out = torch.empty_like(x)
softmax[(200,)](x, out, 781, BLOCK=1024)
torch.testing.assert_close(out.cpu(), x.cpu().softmax(1))
print("softmax matches torch")
