"""What template libraries rely on, and small samples do not."""

import math
from pathlib import Path

import pytest
from marks import assert_only_fault, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("library_habits.asc")
DIVIDENDS = [200, 60000, -70000, -5]


def run(case, folder):
    return run_program(SOURCE, folder, arch="dav-3510", args=[case])


def printed(done):
    return [int(word) for word in done.stdout.split()]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("by-seven", [part for a in DIVIDENDS for part in (int(a / 7), math.fmod(a, 7))]),
        ("copy-beside-cube", list(range(1, 9))),
        ("within-fb", [0] * 8),
        ("table-in-register", [32 * factor for factor in range(1, 9)]),
        ("shift", [(6 << 29) - 2**32] * 8),
    ],
)
def test_a_habit_draws_no_fault(case, expected, tmp_path):
    done = run(case, tmp_path)
    done.assert_clean()
    assert printed(done) == expected


def test_a_kernel_goes_on_after_dividing_by_zero(tmp_path):
    done = run("by-zero", tmp_path)
    assert marked_lines(SOURCE, "division") <= done.lines("bad-parameter"), done.stderr
    # The results fill the output.
    assert {(found["kind"], found["severity"]) for found in done.faults} == {
        ("bad-parameter", "warning"),
        ("uninitialized", "error"),
    }
    assert printed(done) == [part for a in DIVIDENDS for part in (0, a)]


def test_only_an_access_past_the_fixpipe_buffer_is_an_error(tmp_path):
    assert_only_fault(run("past-fb", tmp_path), SOURCE, "past-fb", "out-of-bounds", "error")


def test_the_old_fixpipe_compiles_but_is_named_if_it_runs(tmp_path):
    done = run("old-fixpipe", tmp_path)
    assert done.status == 69 and "FixpipeParams" in done.findings[0]["message"]


HEAD = '#include "device.h"\n#include "kernel_operator.h"\nusing namespace AscendC;\n'


def test_a_product_into_a_tensor_that_was_never_placed_is_reported_and_runs(tmp_path):
    (tmp_path / "k.asc").write_text(
        HEAD
        + """__global__ __cube__ void square(__gm__ float* out) {
          LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
          LocalTensor<float> c;
          GlobalTensor<float> result;
          result.SetGlobalBuffer(out);
          InitConstValue(a, {1, 1, 0, half(2)});
          InitConstValue(b, {1, 1, 0, half(3)});
          PipeBarrier<PIPE_ALL>();
          Mmad(c, a, b, MmadParams(16, 16, 16, 0, false, true));
          PipeBarrier<PIPE_ALL>();
          Fixpipe(result, c, FixpipeParamsV220(16, 16, 16, 16, false));
        }
        int main() {
          test::DeviceArray<float> out(256);
          square<<<1, nullptr, nullptr>>>(out.get());
          std::printf("%g", out.read()[255]);
        }"""
    )
    done = run_program("k.asc", tmp_path)
    assert done.stdout == "96" and done.status == 66
    assert ["never placed" in found["message"] for found in done.faults] == [True, True]


def test_a_queue_of_empty_buffers_does_not_run_out_of_event_ids(tmp_path):
    (tmp_path / "k.asc").write_text(
        HEAD
        + """__global__ __vector__ void idle() {
          TPipe pipe;
          TQue<TPosition::VECIN, 2> queue;
          pipe.InitBuffer(queue, 2, 0);
          for (int round = 0; round < 40; ++round) {
            queue.EnQue(queue.AllocTensor<half>());
            queue.FreeTensor(queue.DeQue<half>());
          }
        }
        int main() { idle<<<1, nullptr, nullptr>>>(); }"""
    )
    run_program("k.asc", tmp_path).assert_clean()
