"""What differs from one machine to the next."""

from pathlib import Path
from types import SimpleNamespace

from manibench.run import provenance

ROOT = Path(__file__).parents[2]


def test_an_apple_processor_gets_its_name(monkeypatch, tmp_path):
    answers = {"machdep.cpu.brand_string": "Apple M2 Pro\n"}
    mac = SimpleNamespace(system=lambda: "Darwin", processor=lambda: "arm")
    monkeypatch.setattr(provenance, "platform", mac)
    monkeypatch.setattr(provenance, "Path", lambda _: tmp_path / "absent")
    monkeypatch.setattr(provenance.subprocess, "check_output", lambda ask, text: answers[ask[-1]])
    assert provenance._cpu.__wrapped__() == "Apple M2 Pro"


def test_the_quick_tests_exist():
    for line in (ROOT / ".ci/quick.txt").read_text("utf-8").split():
        path, _, test = line.partition("::")
        assert (ROOT / path).exists()
        assert not test or f"def {test}(" in (ROOT / path).read_text("utf-8")
