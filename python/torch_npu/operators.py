"""Vendor operators that tests use as references, computed in torch."""

import torch

__all__ = ["npu_fusion_attention", "npu_rms_norm", "npu_swiglu"]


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


def npu_rms_norm(
    x: torch.Tensor, gamma: torch.Tensor, epsilon: float = 1e-6
) -> tuple[torch.Tensor, torch.Tensor]:
    scale = torch.rsqrt(x.float().square().mean(tuple(range(-gamma.dim(), 0)), keepdim=True) + epsilon)
    return (x * scale * gamma).to(x.dtype), scale


def npu_swiglu(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    gate, value = x.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * value).to(x.dtype)
