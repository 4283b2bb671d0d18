"""The operators of torch_npu that programs use as references."""

import numpy as np
import pytest
import torch
import torch_npu
from numpy.testing import assert_allclose, assert_array_equal


def test_tokens_go_to_their_experts_and_come_back():
    tokens, experts = torch.tensor([[1.0], [2.0], [3.0]]), torch.tensor([[1, 0], [0, 2], [1, 0]])
    permuted, rows = torch_npu.npu_moe_token_permute(tokens, experts)
    assert_array_equal(permuted.flatten(), [1, 2, 3, 1, 3, 2])
    assert_array_equal(rows, [3, 0, 1, 5, 4, 2])
    back = torch_npu.npu_moe_token_unpermute(permuted, rows, torch.tensor([[0.5, 0.25]] * 3))
    assert_array_equal(back, tokens * 0.75)


def test_rotations_are_products_of_complex_numbers():
    x, angles = np.arange(8.0), np.array([0.1, 0.7, 1.3, 2.9])
    for mode, real, imaginary in (("half", np.s_[:4], np.s_[4:]), ("interleave", np.s_[::2], np.s_[1::2])):
        spread = torch.zeros(8)
        spread[real] = spread[imaginary] = torch.tensor(angles).float()
        got = torch_npu.npu_rotary_mul(torch.tensor(x).float(), spread.cos(), spread.sin(), mode).numpy()
        assert_allclose(
            got[real] + 1j * got[imaginary], (x[real] + 1j * x[imaginary]) * np.exp(1j * angles), 1e-5
        )


def test_gradients_and_losses_take_the_npus_types():
    x = torch.tensor([-1.0, 0.5], dtype=torch.float64)
    slope = (torch.nn.functional.gelu(x + 1e-6) - torch.nn.functional.gelu(x - 1e-6)) / 2e-6
    assert_allclose(torch_npu.npu_gelu_backward(torch.full((2,), 3.0), x.float()), 3 * slope, 1e-4)
    scores, classes = torch.tensor([[1.0, 3.0]]).log(), torch.tensor([1], dtype=torch.int32)
    assert_allclose(torch_npu.npu_cross_entropy_loss(scores, classes)[0], -np.log(0.75), 1e-6)


def test_a_quantised_product_adds_each_kind_of_bias_in_its_place():
    x, w = torch.tensor([[1, 2]], dtype=torch.int8), torch.tensor([[3], [100]], dtype=torch.int8)
    scale = torch.tensor([0.5])
    for scales, bias, want in (
        (scale, torch.tensor([1], dtype=torch.int32), 102),
        (scale.view(torch.int32).long(), torch.tensor([1.0]), 102.5),
    ):
        assert torch_npu.npu_quant_matmul(x, w, scales, bias=bias, output_dtype=torch.half).item() == want


def test_a_cast_to_nz_is_taken_only_if_it_moves_nothing():
    laid_out = torch.arange(512).reshape(1, 16, 32).to(torch.int8).npu()
    assert_array_equal(torch_npu.npu_format_cast(laid_out, 29).cpu(), laid_out.cpu())
    with pytest.raises(NotImplementedError, match="private format"):
        torch_npu.npu_format_cast(laid_out.half(), 29)
