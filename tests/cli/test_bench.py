"""The benchmark's programs build. CI never times them, so nothing else would show it if one stopped."""

import pytest
from running import ROOT, jumar

BENCH = ROOT / "bench"


@pytest.mark.parametrize("source", sorted(BENCH.glob("*.asc")), ids=lambda source: source.stem)
def test_a_benchmark_builds(tmp_path, source):
    arch = "dav-3510" if source.stem in ("softmax", "tensor_gemm") else "dav-2201"
    done = jumar("cc", f"--npu-arch={arch}", "-I", BENCH, "-c", source, "-o", tmp_path / "program.o")
    assert done.returncode == 0, done.stderr
