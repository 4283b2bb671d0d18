"""Each register operation against NumPy and ml_dtypes."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from running import run_program

RANDOM = np.random.default_rng(5)
F = (3 * RANDOM.standard_normal(256)).astype(np.float32)
H = (2 * RANDOM.standard_normal(512)).astype(np.float16)
N = RANDOM.integers(-(2**31), 2**31, 256).astype(np.int32)
ORDER = RANDOM.permutation(64).astype(np.uint32)
A, B, C = F[:64], F[64:128], F[128:192]
U, LANE = N.view(np.uint32).astype(np.uint64), np.arange(64)
BITS = np.unpackbits(N.view(np.uint8), bitorder="little")


def placed(values, step, start):
    """The values at every `step`th place from `start`, among zeros."""
    result = np.zeros(len(values) * step, values.dtype)
    result[start::step] = values
    return result


def tree_sum(values):
    return values if len(values) == 1 else tree_sum(values[::2] + values[1::2])


def fused(a, b, c):
    return (np.float64(a) * b.astype(np.float64) + c).astype(np.float32)


def fp4_pairs():
    codes = H[:128].astype(ml_dtypes.bfloat16).astype(ml_dtypes.float4_e2m1fn).view(np.uint8)
    return placed(codes[::2] | codes[1::2] << 4, 4, 1)


def wide_difference():
    difference = (U[128:192] << 32 | U[:64]) - (U[192:] << 32 | U[64:128])
    return np.concatenate([difference, difference >> 32]).astype(np.uint32)


def scattered():
    result = np.zeros(64, np.float32)
    result[ORDER[:30]] = A[:30]
    return result


def packed(bits):
    return np.packbits(bits, bitorder="little")


EXPECTED = {
    "add_zeroing": (A + B)[:37],
    "max_merging": np.where(LANE % 3 == 0, np.maximum(A, B), C),
    "mul_half": H[:128] * H[128:256],
    "div": A / B,
    "axpy": fused(np.float32(0.3), A, B),
    "mul_dst_add": fused(A, B, C),
    "floor": np.floor(A),
    "xor": N[:64] ^ N[64:128],
    "shift_right": N[:64].view(np.int16) >> 3,
    "mull": np.concatenate([U[:64] * U[64:128], U[:64] * U[64:128] >> 32]).astype(np.uint32),
    "sub_with_borrow": wide_difference(),
    "arange_down": np.arange(122, -6, -1, np.int16),
    "select_less": np.where((A < 0.5) & (LANE < 50), A, B),
    "add_pair": (N[:128].view(np.int64) + N[128:].view(np.int64))[:45],
    "abs_sub_pair": np.abs((N[:128].view(np.int64) >> 2) - 7),
    "c_api": np.where(A[3] < A, 2 * A, 0).astype(np.float16),
    "widen_odd": H[1:128:2].astype(np.float32),
    "narrow_bf16": placed(A[:9].astype(ml_dtypes.bfloat16), 2, 1),
    "to_fp8": placed(A.astype(ml_dtypes.float8_e4m3fn), 4, 2),
    "from_fp8": H[:128].view(ml_dtypes.float8_e5m2)[3::4].astype(np.float32),
    "to_fp4": fp4_pairs(),
    "ceil_to_int": np.ceil(A).astype(np.int32),
    "saturate_int": placed(N[:64].clip(-32768, 32767).astype(np.int16), 2, 0),
    "widen_to_pair": N[:64].astype(np.int64),
    "sum_half": tree_sum(np.pad(H[:100], (0, 28))),
    "min_with_index": np.array([A[:50].min().view(np.int32), A[:50].argmin()], np.int32),
    "block_max": np.append(N[:56].reshape(7, 8).max(1), np.int32(-(2**31))),
    "sum_of_pair": N[:100].view(np.int64).sum(),
    "arange_pair": np.arange(64, dtype=np.int64) + 0xFFFFFFF0,
    "pair_sum": A[::2] + A[1::2],
    "interleave": N[:128].view(np.int16).reshape(2, 128).T,
    "deinterleave": N[:128].reshape(64, 2).T,
    "pack_high": np.pad(N[:64].astype(np.uint16), (64, 0)),
    "unpack_high": N[32:64].view(np.int16).astype(np.int32),
    "shuffle": N[ORDER],
    "spread_first": np.full(32, A[0]),
    "unsqueeze": (np.cumsum(N[:64] > 0) - (N[:64] > 0)).astype(np.int32),
    "histogram": (np.bincount(N[:64].view(np.uint8), minlength=256).cumsum()[128:] + 1).astype(np.uint16),
    "squeeze": N[:128][N[:128] > 0],
    "load_upsample": H[:64].repeat(2),
    "load_downsample": H[:256:2],
    "load_unpack4": N[:16].view(np.uint8).astype(np.uint32),
    "load_block": np.tile(F[8:16], 8),
    "load_to_blocks": F[32:40].repeat(8),
    "load_pair": F[:128].reshape(64, 2).T,
    "load_strided": np.concatenate(
        [F.reshape(32, 8)[:12:2], np.zeros((2, 8), "f"), F.reshape(32, 8)[1:25:3]]
    ),
    "address_registers": F.reshape(2, 2, 64).transpose(1, 0, 2)[..., :32],
    "gather_pair": N.view(np.int64)[ORDER],
    "scatter_pair": N.view(np.int64)[ORDER.argsort()],
    "gather": B[ORDER[:60]],
    "gather_blocks": F.reshape(32, 8)[ORDER[:8] // 2],
    "scatter": scattered(),
    "store_pack4": N[:21].astype(np.int8),
    "store_pair": H[:256].reshape(2, 128).T,
    "store_strided": np.pad(np.pad(A[:19], (0, 5)).reshape(3, 8), ((0, 0), (0, 8))),
    "unaligned": np.pad(F[3:108], (5, 0)),
    "mask_logic": packed(BITS[:256] ^ BITS[256:384].repeat(2)),
    "mask_interleave": packed(BITS[:512].reshape(2, 128, 2).transpose(1, 0, 2).ravel()),
    "mask_pack": packed(np.pad(BITS[:256:2], (128, 0))),
}

# The hardware's manual allows these one unit in the last place.
APPROXIMATE = {
    "exp_sub_odd": np.pad(np.exp(np.float64(H[1:41:2].astype("f") - H[129:169:2].astype("f"))), (0, 44)),
    "magnitude": np.abs(F[:128].view(np.complex64).astype(complex)),
    "log2": np.log2(np.abs(A).astype(np.float64)),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("registers")
    (folder / "inputs.bin").write_bytes(b"".join(part.tobytes() for part in (F, H, N, ORDER)))
    run = run_program(Path(__file__).with_name("operations.asc"), folder, arch="dav-3510")
    run.assert_clean()
    names = run.stdout.split()
    assert set(names) == set(EXPECTED) | set(APPROXIMATE)
    return dict(zip(names, np.fromfile(folder / "results.bin", np.uint8).reshape(-1, 512), strict=False))


@pytest.mark.parametrize("name", EXPECTED)
def test_result_has_the_same_bits(results, name):
    assert results[name].tobytes() == EXPECTED[name].tobytes().ljust(512, b"\0")


@pytest.mark.parametrize("name", APPROXIMATE)
def test_result_is_within_one_unit(results, name):
    np.testing.assert_array_max_ulp(results[name].view(np.float32)[:64], APPROXIMATE[name].astype("f"), 1)
