"""What `jumar profile`, `msprof` and `jumar diff` write."""

import csv
import json
import re
import shutil
import subprocess
from collections import defaultdict

import pytest
from fault_examples import program, run_example
from running import jumar


def test_the_critical_path_adds_up_to_the_duration(tmp_path):
    run = run_example("single-buffer", True, tmp_path)
    (kernel,) = run.report["kernels"]
    profile = kernel["profile"]
    on_path = sum(share["us"] for share in profile["critical_path"])
    assert on_path + profile["launch_us"] == pytest.approx(kernel["time_us"], abs=0.01)
    assert 0 < profile["launch_us"] < kernel["time_us"] / 3
    assert set(kernel["pipes"]) == {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"}
    assert [(use["space"], use["peak_bytes"]) for use in profile["buffers"]] == [("UB", 16384)]
    assert "modelled" in run.stderr and "single-buffer.asc" in run.stderr


@pytest.mark.parametrize(("kind", "faulty"), [("idle-cores", False), ("sync-iterate", True)])
def test_the_thread_count_changes_nothing(tmp_path, kind, faulty):
    one, two = (run_example(kind, faulty, tmp_path, "--threads", count).report for count in (1, 2))
    assert one == two


def test_chrome_trace_has_arrows_between_slices_that_do_not_overlap(tmp_path):
    run_example("single-buffer", True, tmp_path, "--trace", "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    tracks = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            tracks[event["tid"]].append(
                (round(event["ts"] * 1000), round((event["ts"] + event["dur"]) * 1000))
            )
    for slices in tracks.values():
        assert all(earlier[1] <= later[0] for earlier, later in zip(slices, slices[1:], strict=False))
    assert sum(event["name"] == "DataCopy" for event in events) == 32
    starts, ends = ({e["id"]: e for e in events if e["ph"] == phase} for phase in "sf")
    assert len(starts) >= 31 and starts.keys() == ends.keys()
    for arrow, start in starts.items():
        assert start["ts"] <= ends[arrow]["ts"] and start["tid"] != ends[arrow]["tid"]


def test_msprof_writes_the_summary_that_the_vendors_scripts_read(tmp_path):
    expected = run_example("layout", False, tmp_path).report["kernels"][0]
    done = jumar("run", "--", "msprof", "--output=out", program(), "layout 0", cwd=tmp_path)
    assert done.returncode == 0 and "modelled" in done.stderr
    (summary,) = tmp_path.glob("out/PROF_*/mindstudio_profiler_output/op_summary_*.csv")
    (row,) = csv.DictReader(summary.read_text().splitlines())
    assert float(row["Task Duration(us)"]) == pytest.approx(expected["time_us"], abs=0.001)
    assert float(row["aic_mac_time(us)"]) == pytest.approx(expected["pipes"]["M"]["busy_us"], abs=0.001)
    assert float(row["aic_icache_miss_rate"]) == 0


@pytest.mark.parametrize("command", [("msprof", "op"), ("run", "--", "msopprof")])
def test_msprof_op_has_a_row_for_each_core(tmp_path, command):
    assert jumar(*command, program(), "idle-cores 0", cwd=tmp_path).returncode == 0
    (table,) = tmp_path.glob("OPPROF_*/PipeUtilization.csv")
    assert len(list(csv.DictReader(table.read_text().splitlines()))) == 48
    assert "--sys-pid-profiling" in jumar("msprof", "--sys-pid-profiling=on", program()).stderr


def test_diff_fails_on_a_slowdown(tmp_path):
    for name, faulty in [("slow.json", True), ("fast.json", False)]:
        run_example("single-buffer", faulty, tmp_path)
        (tmp_path / "report.json").rename(tmp_path / name)
    run_example("single-buffer", False, tmp_path, command="run")
    for words, status in [
        ("slow.json fast.json", 0),
        ("fast.json slow.json", 1),
        ("fast.json slow.json --threshold 500", 0),
        ("fast.json slow.json --threshold many", 2),
        ("fast.json report.json", 2),
    ]:
        assert jumar("diff", *words.split(), cwd=tmp_path).returncode == status, words

    report = json.loads((tmp_path / "fast.json").read_text())
    for made_by, warns in (
        ({**report["made_by"], "clang": "7"}, True),
        (report["made_by"], False),
        (None, False),
    ):
        (tmp_path / "old.json").write_text(json.dumps({**report, "made_by": made_by}))
        done = jumar("diff", "old.json", "fast.json", cwd=tmp_path)
        assert done.returncode == 0 and ("warning: the versions of clang differ" in done.stdout) == warns


HOSTILE = '=</script><img id="injected" src=x>,"'


@pytest.fixture
def hostile_outputs(tmp_path):
    """The files of a launch whose kernel has a name that would be markup or a formula."""
    script = '"$0" "bank-conflict 1" && cp "$JUMAR_REPORT_DIR"/*.json part.json'
    jumar("profile", "--html", "plain.html", "--", "sh", "-c", script, program(), cwd=tmp_path)
    part = json.loads((tmp_path / "part.json").read_text())
    part["kernels"][0]["name"] = part["findings"][0]["message"] = HOSTILE
    (tmp_path / "part.json").write_text(json.dumps(part))
    outputs = ["--html", "page.html", "--csv", "csv"]
    jumar("profile", *outputs, "--", "sh", "-c", 'cp part.json "$JUMAR_REPORT_DIR"', cwd=tmp_path)
    return tmp_path


def test_names_stay_text_in_a_table(hostile_outputs):
    (row,) = csv.DictReader((hostile_outputs / "csv" / "OpBasicInfo.csv").read_text().splitlines())
    assert row["Op Name"] == "'" + HOSTILE


# Zooms by key and by wheel, clicks the first instruction of pipe V, and leaves what it saw in the title.
USE_THE_TIMELINE = """<script>
const width = () => timeline.to - timeline.from, seen = {};
document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "+", bubbles: true }));
seen.halved = width() == timeline.end / 2;
const box = timeline.canvas.getBoundingClientRect(), clientX = box.x + 300, anchor = timeline.timeAt(300);
for (let turn = 0; turn < 40; turn++)
  timeline.canvas.dispatchEvent(new WheelEvent("wheel", { clientX, deltaY: -300, ctrlKey: true }));
seen.anchored = width() < 21 && Math.abs(timeline.timeAt(300) - anchor) < 1;
const index = timeline.rows.findIndex((row) => row.pipe == "V"), row = timeline.rows[index];
const span = row.activities.findIndex((activity) => timeline.activities[activity].name == "Add");
timeline.show(row.starts[span], row.ends[span]);
const clientY = box.y + timeline.yOf(index + 0.5);
timeline.canvas.dispatchEvent(new MouseEvent("click", { clientX, clientY }));
seen.chosen = document.querySelector(".line.chosen").textContent.includes("Add(sum, sum, term, 4096)");
document.title = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs a browser")
def test_the_page_works_in_a_browser(hostile_outputs):
    with (hostile_outputs / "page.html").open("a") as page:
        page.write(USE_THE_TIMELINE)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    command = [
        *["env", "-u", "LD_PRELOAD"],  # it never starts with a sanitizer's runtime
        "chromium",
        *flags,
        f"--user-data-dir={hostile_outputs}/browser",
        (hostile_outputs / "page.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    shown = dom[: dom.index('<script id="data"')]
    assert re.search(r"[\d.]+ µs modelled", shown) and "Add(sum, sum, term, 4096)" in shown
    assert '<title>{"halved":true,"anchored":true,"chosen":true}</title>' in shown
    assert 'class="extent conflicts"' in shown
    assert "&lt;/script&gt;&lt;img" in shown and "<img" not in shown
