"""Images, fills, channel padding, NDDMA and the SPM buffer, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from running import run_program

X = np.arange(512.0)
PIXELS = (X[:90].reshape(3, 10, 3)[1:, 2:, ::-1] - [3, 0, 0]) * [1, 0.5, 1]
IMAGE = np.pad(PIXELS, ((0, 0), (0, 0), (0, 1)), constant_values=-1)
COLUMNS = X[:50].reshape(5, 10)[:, :7].T
EXPECTED = {
    "dav-2201": [
        IMAGE,
        np.full(64, 2.5),
        np.pad(X[:8].reshape(4, 2), ((0, 0), (0, 14)), constant_values=7),
        X[:256].reshape(16, 16)[:, :4],
        X[256:320],
    ],
    "dav-3510": [
        IMAGE,
        np.pad(COLUMNS, ((1, 0), (1, 2)), constant_values=-2),
        np.pad(COLUMNS, ((1, 0), (1, 2)), mode="edge"),
    ],
}


@pytest.mark.parametrize("arch", EXPECTED)
def test_each_move_equals_numpy(arch, tmp_path):
    run = run_program(Path(__file__).with_name("staging.asc"), tmp_path, arch=arch)
    run.assert_clean()
    expected = [values.ravel() for values in EXPECTED[arch]] + [np.roll(X[:64], 32)]
    np.testing.assert_array_equal(np.loadtxt(run.stdout.splitlines()), expected)


def test_bursts_may_overlap_at_their_source(tmp_path):
    run = run_program(Path(__file__).with_name("bursts.asc"), tmp_path, arch="dav-3510")
    run.assert_clean()
    x = np.arange(1, 257)
    expected = [
        [np.pad(x[at : at + 5], (2, 9), constant_values=-1) for at in (0, 2, 4)],
        [np.pad(np.pad(x[at : at + 5], (1, 10), constant_values=x[at]), (0, 16)) for at in (1, 21)],
        [np.tile(x[at : at + 16], 2) for at in (0, 100, 1, 101)],
        [np.append(x[:5], 0)] * 3,
    ]
    padded = [np.pad(np.ravel(rows), (0, 128 - np.size(rows))) for rows in expected]
    np.testing.assert_array_equal(np.loadtxt(run.stdout.splitlines()), padded)
