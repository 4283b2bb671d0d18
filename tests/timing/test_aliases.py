"""One instruction has one cost, whichever of its names is called."""

from pathlib import Path

import pytest
from running import run_program
from ub_cases import SLOT_BYTES, SLOTS

PROGRAM = Path(__file__).with_name("aliases.asc")
FAMILIES = {
    "dav-2201": [
        ["BlockReduceSum", "ReduceDataBlock", "asc_datablock_reduce_sum"],
        ["Sort32", "asc_bitsort"],
    ],
    "dav-3510": [["BlockReduceSum", "ReduceDataBlock"], ["ExpSub", "FusedExpSub"], ["Exp", "RegExp"]],
}


@pytest.mark.parametrize("arch", FAMILIES)
def test_aliases_take_the_same_modelled_time(arch, tmp_path):
    names = ["Add", *(name for family in FAMILIES[arch] for name in family)]
    for name in names:
        (tmp_path / f"{name}.bin").write_bytes(bytes(SLOTS * SLOT_BYTES))
    done = run_program(PROGRAM, tmp_path, arch=arch, args=names, command="profile")
    done.assert_clean()
    times = (kernel["pipes"]["V"]["busy_us"] for kernel in done.report["kernels"])
    busy = dict(zip(names, times, strict=True))
    for first, *others in FAMILIES[arch]:
        assert busy[first] > busy["Add"]
        assert all(busy[name] == busy[first] for name in others), busy
