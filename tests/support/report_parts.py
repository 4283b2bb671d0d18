"""Feeds findings to `jumar run` as a process's part of the report, so that no kernel need be built."""

import json

from running import Run, jumar


def finding(source, line, column=0, kind="race", severity="error", **more):
    location = {"file": str(source), "line": line, "column": column}
    return {"kind": kind, "severity": severity, "message": f"a {kind}", "locations": [location], **more}


def finish(folder, findings, *options, status=0, **keys):
    """Ends a run whose program found `findings` and exited with `status`."""
    part = {"arch": "dav-2201", "findings": findings, "kernels": [{"name": "k", "blocks": 1}], **keys}
    (folder / "part").write_text(json.dumps(part))
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    script = f'cp part "$JUMAR_REPORT_DIR/part.json"; exit {status}'
    done = jumar("run", "--report", report, *options, "--", "sh", "-c", script, cwd=folder)
    return Run(
        done.returncode, done.stdout, done.stderr, json.loads(report.read_text()) if report.exists() else {}
    )
