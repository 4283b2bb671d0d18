"""`--fix` on Python: the tile compiler's rewrites, where they hold for every launch."""

import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from jumar.patching.__main__ import PATCHERS, patch_file
from jumar.patching.notes import Note
from jumar.patching.source import Source, Unsafe
from running import run_program

UNPATCHED = Path(__file__).with_name("unpatched.py").read_text(encoding="utf-8")
HEAD = """from optional_packages import tl
from optional_packages import triton
@triton.jit
def keep(out, at, value, inside):
    tl.store(out + at, value, inside)
@triton.jit
def kernel(x, out, n, stride, B: tl.constexpr, FLAG: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
"""


def apply(patch, folder):
    subprocess.run(["patch", "-p0", "--binary", "--fuzz=0"], input=patch, cwd=folder, check=True)


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixed")
    (folder / "kernels.py").write_text(UNPATCHED, encoding="utf-8")
    run = run_program("kernels.py", folder, "--fix", "fix.patch")
    run.assert_clean()
    apply((folder / "fix.patch").read_bytes(), folder)
    return folder, run


def test_a_patched_script_gives_the_same_results_and_needs_no_rewrite(fixed):
    folder, before = fixed
    assert {one["name"] for one in before.report["rewrites"] if one["patched"]} == set(PATCHERS)
    assert "`M` is more than a stride" in before.stderr
    after = run_program("kernels.py", folder, "--fix", "again.patch")
    after.assert_clean()
    [left] = after.report["rewrites"]
    assert re.findall(r"`(\w+)`", left["reason"]) == ["M", "N", "K"]
    assert not (folder / "again.patch").read_text()


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("gbk", "\r\n")],
    ids=["BOM", "CRLF", "GBK"],
)
def test_a_source_keeps_its_encoding_and_line_endings(fixed, tmp_path, monkeypatch, encoding, ending):
    def saved(text):
        first, rest = text.rstrip().split("\n", 1)
        first = "# coding: gbk" if encoding == "gbk" else first
        return f"{first}\n{rest}".replace("\n", ending).replace("total", "总和").encode(encoding)

    folder, run = fixed
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "内核 a.py"
    file.write_bytes(saved(UNPATCHED))
    apply(patch_file(file, [dict(one) for one in run.report["rewrites"]]), tmp_path)
    assert file.read_bytes() == saved((folder / "kernels.py").read_text(encoding="utf-8"))


@pytest.mark.parametrize("lacks", [{"reason"}, {"constants", "pointer", "before_line"}])
def test_the_facts_or_the_words_of_a_report_give_the_same_patch(fixed, tmp_path, monkeypatch, lacks):
    folder, run = fixed
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "kernels.py").write_text(UNPATCHED, encoding="utf-8")
    entries = [
        {"reason": ""} | {key: one[key] for key in one.keys() - lacks} for one in run.report["rewrites"]
    ]
    assert patch_file(file, entries) == (folder / "fix.patch").read_bytes()


def patched(name, body, *notes):
    """Of the rewrite at the line that is marked `# here`, or else at the kernel's first."""
    text = HEAD + textwrap.indent(body.strip(), "    ") + "\n"
    source = Source(text.encode())
    line = text[: text.index("# here")].count("\n") + 1 if "# here" in text else 7
    PATCHERS[name](source, line, notes)
    return source.text


LOADED = "v = tl.load(x + i % n)  # here\n"
ROWS = "v = tl.load(x + (i % n)[:, None] * B + tl.arange(0, B)[None, :])  # here\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (LOADED + "keep(out, i, v, inside=i < n)", "tl.load(x + i, mask=i < n)"),
        (LOADED + "tl.store(out, tl.sum(tl.where(n > i, v, 0)))", "tl.load(x + i, mask=i < n)"),
        (
            ROWS + "tl.store(out + i, tl.sum(v, 1), i < n)",
            "i[:, None] * B + tl.arange(0, B)[None, :], mask=i[:, None] < n)",
        ),
        (
            "v = tl.load(x + i % n, (i > 2) | FLAG)  # here\ntl.store(out + i, v, i < n)",
            "(i < n) & ((i > 2) | FLAG))",
        ),
        (
            "tl.assume(stride >= 0)\nj = i + stride\ntl.store(out + j, tl.load((x + j % n)), j < n)  # here",
            "tl.load((x + j), mask=j < n)",
        ),
    ],
)
def test_a_modulo_becomes_a_mask(body, expected):
    assert expected in patched("modulo-to-mask", body)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (LOADED + "tl.store(out + i, v)", "a store whose mask"),
        (LOADED + "tl.store(out + i, v, i % n < n)", "a store whose mask"),
        (LOADED + "tl.store(out + i, v, (i < n) | FLAG)", "a store whose mask"),
        (LOADED + "tl.store(out + i, v, i < stride)", "a store whose mask"),
        (LOADED + "keep(out, i, v, i >= 0)", "a store whose mask"),
        (ROWS + "tl.store(out + i[None, :], v, i[None, :] < n)", "a store whose mask"),
        (LOADED + "if FLAG:\n    v += tl.sum(v)\ntl.store(out + i, v, i < n)", "`tl.sum` on line 11"),
        (ROWS + "tl.store(out + i, v.sum(0), i < n)", "`v.sum`"),
        (ROWS + "tl.store(out + i[:, None], tl.dot(tl.trans(v), v), i[:, None] < n)", "summed axis"),
        (LOADED + "tl.store(out + i, 7 // v, i < n)", "a divisor"),
        (LOADED + "tl.store(out + i, elsewhere(v), i < n)", "`elsewhere`"),
        (LOADED + "i += 1\ntl.store(out + i, v, i < n)", "does not keep one value"),
        (LOADED + "n = n + 1\ntl.store(out + i, v, i < n)", "does not keep one value"),
        ("j = i + stride\ntl.store(out + j, tl.load(x + j % n), j < n)  # here", "`stride` may be negative"),
        (
            "v = i\nfor t in range(4):\n    j = i + t\n"
            "    v += tl.load(x + j % n)  # here\n    tl.store(out + j, v, j < n)",
            "another iteration",
        ),
        (
            "p = x + i\nif FLAG:\n    p = x + i % n  # here\ntl.store(out + i, tl.load(p), i < n)",
            "outside the branch",
        ),
    ],
)
def test_a_modulo_that_may_matter_is_left(body, cause):
    with pytest.raises(Unsafe, match=re.escape(cause)):
        patched("modulo-to-mask", body)


def loop(*lines, header="for t in range(2, n, B):"):
    return "\n    ".join([f"p = x + i\n{header}", *lines])


def test_uses_before_and_after_an_update_see_their_own_iteration():
    text = patched(
        "pointer-to-offset",
        loop("v = tl.load(p)", "p -= B + 1  # here", "tl.store(p + 1, v)"),
        Note(pointer="p"),
    )
    done = "(tl.cast(t, tl.int64) - 2) // B"
    assert text.endswith(
        f"v = tl.load(p - {done} * (B + 1))\n        tl.store((p - ({done} + 1) * (B + 1)) + 1, v)\n"
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (loop("tl.store(p, 0)", "if FLAG:", "    p += B  # here"), "only under the condition"),
        (loop("if FLAG:", "    p += 1", "p += B  # here"), "also assigned"),
        (loop("if FLAG:", "    stride = 2", "p += stride  # here"), "may change"),
        (loop("tl.store(p, 0)", "p += tl.load(out)  # here"), "may change"),
        (loop("tl.store(p, 0)", "p += B  # here") + "\nif FLAG:\n    tl.store(p, 0)", "may be used"),
        (
            loop(
                "for t in range(n):", "    tl.store(p, 0)", "    p += B  # here", header="for u in range(2):"
            ),
            "may be used",
        ),
        (loop("tl.store(p, 0)", "p += B  # here", header="while n:"), "not a `for`"),
        (loop("tl.store(p, 0); p += B  # here"), "more than one statement"),
    ],
)
def test_a_pointer_that_may_advance_otherwise_is_left(body, cause):
    with pytest.raises(Unsafe, match=cause):
        patched("pointer-to-offset", body, Note(pointer="p"))


@pytest.mark.parametrize(
    ("between", "cause"),
    [
        ("tl.store(out, s)", "may write to its array"),
        ("keep(out, i, s, i < n)", "may write to its array"),
        ("tl.load(out, volatile=True)", "may write to its array"),
        ("i = i + s", "shares a variable"),
        ("w = v + s", "shares a variable"),
    ],
)
def test_a_load_crosses_nothing_that_it_may_depend_on(between, cause):
    with pytest.raises(Unsafe, match=cause):
        patched("hoist-load", f"s = tl.load(out)\n{between}\nv = tl.load(x + i)  # here", Note(before_line=9))


@pytest.mark.parametrize(
    ("body", "values", "cause"),
    [
        ("tl.load(x + i * stride)", [2, 3], "changes between launches"),
        ("tl.load(x + i * (stride // 2))", [2], "more than a stride"),
        ("tl.load(x + i.to(tl.int8) * stride)", [2], "more than a stride"),
        ("tl.load(x + i * stride.to(tl.int64))", [2], "more than a stride"),
        ("tl.load(x + i + B * stride)", [2], "more than a stride"),
    ],
)
def test_a_value_that_would_act_otherwise_as_a_constant_is_left(body, values, cause):
    with pytest.raises(Unsafe, match=cause):
        patched("specialize-argument", body, *(Note({"stride": value}) for value in values))
