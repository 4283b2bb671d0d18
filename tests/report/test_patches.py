"""`--fix`: each patch is applied by `patch`, and the result compared with what a person would write."""

import subprocess

import pytest
from report_parts import finding, finish


def patched(folder, marked, action, lines=("Fence();",), name="k.asc", api=""):
    """Edits the statement at each @ in `marked`."""
    source = folder / name
    source.write_bytes(marked.replace(b"@", b""))
    findings = []
    for number, text in enumerate(marked.split(b"\n"), 1):
        if b"@" in text:
            found = finding(source, number, text.index(b"@") + 1)
            edit = {**found["locations"][0], "action": action, "lines": list(lines), "api": api}
            findings.append({**found, "edits": [edit]})
    finish(folder, findings, "--fix", "fix.patch")
    subprocess.run(["patch", "-p0", "--binary", "--fuzz=0", "-i", "fix.patch"], cwd=folder, check=True)
    return source.read_bytes()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (b"{\n\ta();\n\t@Copy();\n}\n", b"{\n\ta();\n\tFence();\n\tCopy();\n}\n"),
        (b"{\r\n  @Copy();\r\n}\r\n", b"{\r\n  Fence();\r\n  Copy();\r\n}\r\n"),
        (b"{\n  x = f({1, 2},\n    t.@Get(0));\n}", b"{\n  Fence();\n  x = f({1, 2},\n    t.Get(0));\n}"),
        (b"{ if (a) @Copy(); else b(); }\n", b"{ if (a) { Fence(); Copy(); } else b(); }\n"),
        (b"{ if (a) { b(); } else @Copy(); }\n", b"{ if (a) { b(); } else { Fence(); Copy(); } }\n"),
        (b"{ if ASCEND_IS_AIV @Copy(); }\n", b"{ if ASCEND_IS_AIV { Fence(); Copy(); } }\n"),
        (b"{\n for (;;)\n  @Copy(); // x\n}\n", b"{\n for (;;)\n  {\n  Fence();\n  Copy(); // x\n  }\n}\n"),
        (b"{ a(); if (t.@Get(0)) { b(); } }\n", b"{ a(); Fence(); if (t.Get(0)) { b(); } }\n"),
        (b"{ switch (a) { case A::B: @Copy(); } }\n", b"{ switch (a) { case A::B: Fence(); Copy(); } }\n"),
        (b"{ f([&] { @Copy(); }); }\n", b"{ f([&] { Fence(); Copy(); }); }\n"),
        (b'{ f(";{", 1\'0, /* ; */ @Get()); }\n', b'{ Fence(); f(";{", 1\'0, /* ; */ Get()); }\n'),
        (
            b"{\n// \xb0\xe1\xd4\xcb\n#if A\n@Copy();\n#endif\n}\n",
            b"{\n// \xb0\xe1\xd4\xcb\n#if A\nFence();\nCopy();\n#endif\n}\n",
        ),
    ],
)
def test_inserts_before_the_whole_statement(tmp_path, marked, expected):
    assert patched(tmp_path, marked, "insert-before") == expected


@pytest.mark.parametrize(
    ("action", "lines", "marked", "expected"),
    [
        ("insert-after", ["F();"], b"{\n @Copy(a,\n  b); // x\n}\n", b"{\n Copy(a,\n  b); // x\n F();\n}\n"),
        ("remove", [], b"{\n a();\n @Wait<A>(0);\n b();\n}\n", b"{\n a();\n b();\n}\n"),
        ("remove", [], b"{ if (a) @Wait(); b(); }\n", b"{ if (a) {} b(); }\n"),
        ("replace", ["S();", "W();"], b"{\n @All();\n}\n", b"{\n S();\n W();\n}\n"),
        ("replace", ["S();", "W();"], b"{ while (a) @All(); }\n", b"{ while (a) { S(); W(); } }\n"),
    ],
)
def test_other_actions(tmp_path, action, lines, marked, expected):
    assert patched(tmp_path, marked, action, lines) == expected


@pytest.mark.parametrize("gap", [0, 5, 6, 7, 20])
def test_hunks_join_and_part(tmp_path, gap):
    marked = b"{\n@A();\n" + b"x();\n" * gap + b"@B();\n}\n"
    assert patched(tmp_path, marked, "insert-before", name="my kernel.asc") == marked.replace(
        b"@", b"Fence();\n"
    )


def test_a_second_declaration_gets_its_own_scope(tmp_path):
    result = patched(tmp_path, b"{\n@A();\n@B();\n}\n", "insert-before", ["event_t id = 0;"])
    assert result == b"{\nevent_t id = 0;\nA();\n{\n    event_t id = 0;\n}\nB();\n}\n"


def test_a_macro_is_not_removed_for_one_call_inside_it(tmp_path):
    assert (
        patched(tmp_path, b"{ @COPY_AND_WAIT(); }\n", "remove", [], api="WaitFlag")
        == b"{ COPY_AND_WAIT(); }\n"
    )
