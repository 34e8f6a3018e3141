"""The reference pages agree with the program."""

import re
from importlib.resources import files
from pathlib import Path

import numpy as np

import manibench
from manibench.settings import OPTIONS

from .tutorial import BLOCK

DOCS = Path(__file__).parents[2] / "docs"
RUNNING = (DOCS / "running.md").read_text("utf-8")


def first_column(heading):
    """The names in the first column of a section's table."""
    section = RUNNING.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\|(.*?)\|", section, re.M)
    return set(re.findall(r"`(\w+)", " ".join(cells)))


def test_the_options_are_those_of_the_command():
    assert first_column("Options") == {*OPTIONS, "method", "dataset"}


def test_the_presets_are_those_that_are_installed():
    presets = (files("manibench_conf") / "experiment").iterdir()
    assert first_column("Presets") == {path.name.removesuffix(".yaml") for path in presets}


def test_the_plugin_examples_note_reaches_its_scores(tmp_path, monkeypatch):
    blocks = BLOCK.findall((DOCS / "plugins.md").read_text("utf-8"))
    [source] = [body for _, title, body in blocks if title == "scaled_pca.py"]
    (tmp_path / "scaled_pca.py").write_text(source, "utf-8")
    monkeypatch.chdir(tmp_path)
    X = np.random.default_rng(0).normal(size=(40, 4)) * [1, 1, 1, 0]
    grid = {"custom": {"estimator": "scaled_pca:ScaledPCA"}}
    table = manibench.compare(X, methods=["custom"], grid=grid, metrics="trustworthiness")
    assert table.set_index("metric").note["trustworthiness"] == "Constant columns were ignored."
