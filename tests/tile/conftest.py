"""Tile kernels are compiled and launched in the test's own process, and must draw no fault."""

import json
from dataclasses import dataclass, field

import jumar.triton_backend  # noqa: F401
import pytest
from jumar import runtime


@dataclass
class Said:
    """What the compiler and the checker have said in this test."""

    findings: list = field(default_factory=list)
    rewrites: list = field(default_factory=list)

    def add(self, part):
        self.findings += part.get("findings", [])
        self.rewrites += part.get("rewrites", [])

    def take(self, kind):
        self.add(runtime.take_report())
        taken = [finding for finding in self.findings if finding["kind"] == kind]
        self.findings = [finding for finding in self.findings if finding["kind"] != kind]
        return taken

    def about(self, name):
        return [(note["applied"], note["reason"]) for note in self.rewrites if note["name"] == name]


@pytest.fixture(autouse=True)
def said(monkeypatch):
    said = Said()
    monkeypatch.setattr(runtime, "add_to_report", said.add)
    with runtime.targeting("dav-2201"):
        yield said
        said.add(runtime.take_report())
    faults = [finding for finding in said.findings if finding["severity"] != "advice"]
    assert not faults, json.dumps(faults, indent=1)


@pytest.fixture(params=["dav-2201", "dav-3510"])
def arch(request, said):
    with runtime.targeting(request.param):
        yield request.param


@pytest.fixture
def on_dav_3510(said):
    with runtime.targeting("dav-3510"):
        yield
