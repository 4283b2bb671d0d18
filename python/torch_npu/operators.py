"""Vendor operators that tests use as references, computed in torch."""

import torch

__all__ = [
    "npu_cross_entropy_loss",
    "npu_fusion_attention",
    "npu_gelu_backward",
    "npu_moe_token_permute",
    "npu_moe_token_unpermute",
    "npu_quant_matmul",
    "npu_rms_norm",
    "npu_rotary_mul",
    "npu_swiglu",
]


def npu_fusion_attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    head_num: int,
    input_layout: str,
    *,
    atten_mask: torch.Tensor | None = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    sparse_mode: int = 0,
    pre_tockens: int = 2**31 - 1,
    next_tockens: int = 2**31 - 1,
    **others: object,
) -> tuple[torch.Tensor]:
    """Returns the attention alone, without the softmax statistics that follow it."""
    given = [name for name, option in others.items() if option is not None]
    if input_layout != "BNSD" or keep_prob != 1 or sparse_mode not in (0, 1, 2) or given:
        raise NotImplementedError(
            "Jumar's npu_fusion_attention takes the BNSD layout, sparse modes 0 to 2, no dropout and no "
            f"other option (got {input_layout}, mode {sparse_mode}, keep_prob {keep_prob}, {given})"
        )
    scores = query.float() @ key.float().transpose(-1, -2) * scale
    if atten_mask is not None:
        hidden = torch.ones(scores.shape[-2:]).triu(1) if sparse_mode == 2 else atten_mask
        scores = scores.masked_fill(hidden.bool(), -torch.inf)
    return ((scores.softmax(-1) @ value.float()).to(query.dtype),)


def npu_quant_matmul(
    x1: torch.Tensor,
    x2: torch.Tensor,
    scale: torch.Tensor,
    *,
    pertoken_scale: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    output_dtype: torch.dtype = torch.int8,
) -> torch.Tensor:
    """A bias of integers is added before the scales, and one of floats after them."""
    if x1.dtype != torch.int8 or x2.dtype != torch.int8 or not output_dtype.is_floating_point:
        raise NotImplementedError("Jumar's npu_quant_matmul takes int8 and gives a floating-point type")
    if not scale.is_floating_point():  # a quantisation word has the top 19 bits of a float
        scale = (scale.view(torch.int64) & 0xFFFFE000).int().view(torch.float32)
    product = x1.double() @ x2.double()
    if bias is not None and not bias.is_floating_point():
        product, bias = product + bias, None
    result = product.float() * scale
    if pertoken_scale is not None:
        result = result * pertoken_scale[..., None]
    return (result if bias is None else result + bias).to(output_dtype)


def npu_rms_norm(
    x: torch.Tensor, gamma: torch.Tensor, epsilon: float = 1e-6
) -> tuple[torch.Tensor, torch.Tensor]:
    scale = torch.rsqrt(x.float().square().mean(tuple(range(-gamma.dim(), 0)), keepdim=True) + epsilon)
    return (x * scale * gamma).to(x.dtype), scale


def npu_swiglu(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    gate, value = x.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * value).to(x.dtype)


def npu_gelu_backward(grad: torch.Tensor, x: torch.Tensor, approximate: str = "none") -> torch.Tensor:
    return torch.ops.aten.gelu_backward(grad.float(), x.float(), approximate=approximate).to(x.dtype)


def npu_rotary_mul(
    x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, rotary_mode: str = "half"
) -> torch.Tensor:
    wide = x.float()
    if rotary_mode == "half":
        first, second = wide.chunk(2, -1)
        turned = torch.cat((-second, first), -1)
    elif rotary_mode == "interleave":
        turned = torch.stack((-wide[..., 1::2], wide[..., ::2]), -1).flatten(-2)
    else:
        raise NotImplementedError(f"Jumar's npu_rotary_mul has no mode {rotary_mode!r}")
    return (wide * cos + turned * sin).to(x.dtype)


def npu_cross_entropy_loss(
    x: torch.Tensor, target: torch.Tensor, *, reduction: str = "mean"
) -> tuple[torch.Tensor, torch.Tensor, None, None]:
    """The loss and the logarithms of the probabilities, without the z-loss outputs that follow them."""
    logarithms = x.float().log_softmax(-1)
    loss = torch.nn.functional.nll_loss(logarithms, target.long(), reduction=reduction)
    return loss.to(x.dtype), logarithms.to(x.dtype), None, None


def npu_moe_token_permute(
    tokens: torch.Tensor, indices: torch.Tensor, num_out_tokens: int | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """Copies of the tokens in the order of their experts, and the row that each copy went to."""
    order = indices.flatten().argsort(stable=True)
    sources = order[: num_out_tokens or None] // (indices.numel() // len(tokens))
    return tokens.float()[sources].to(tokens.dtype), order.argsort().int()


def npu_moe_token_unpermute(
    permuted_tokens: torch.Tensor, sorted_indices: torch.Tensor, probs: torch.Tensor | None = None
) -> torch.Tensor:
    rows = permuted_tokens.float()[sorted_indices.long()]
    if probs is not None:
        rows = (rows.view(*probs.shape, -1) * probs.float()[..., None]).sum(1)
    return rows.to(permuted_tokens.dtype)
