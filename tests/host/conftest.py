import os
import shutil
import subprocess
import sys
import time
from importlib.metadata import entry_points
from pathlib import Path

import pandas as pd
import psutil
import pytest

from manibench import registry
from manibench.run import fingerprint

PROGRAM = "from manibench.cli.main import main; main()"
# Drawing takes half of a small command's time, and few of these tests look at a figure.
UNDRAWN = "import manibench.report.build as b; b._draw = lambda *_: b.FigureError('Not drawn'); "
# submitit waits this long for the result of a job that has died.
IMPATIENT = "import submitit; submitit.Job._results_timeout_s = 1; "


class Lab:
    """A user's working directory, with the zoo plugin installed beside it."""

    def __init__(self, root):
        self.cwd, self.site = root / "work", root / "site"
        self.cwd.mkdir()
        shutil.copytree(Path(__file__).with_name("zoo"), self.site)
        self.install("zoo", "zoo")
        self.prelude = UNDRAWN
        self.env = os.environ | {"PYTHONPATH": str(self.site)}

    def install(self, package, module, version="1.0"):
        info = self.site / f"{package}.dist-info"
        info.mkdir(exist_ok=True)
        metadata = f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
        (info / "METADATA").write_text(metadata)
        (info / "entry_points.txt").write_text(f"[manibench]\n{package} = {module}\n")

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        prelude = self.prelude + IMPATIENT * any("submitit" in word for word in arguments)
        command = [sys.executable, "-P", "-c", prelude + PROGRAM, *arguments]
        return subprocess.Popen(command, cwd=self.cwd, env=self.env, **pipes, **options)

    def run(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=400)
        assert process.returncode == status, out + err
        assert "Traceback" not in out + err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def results(self, out="reports/local"):
        return pd.read_csv(self.cwd / out / "results.csv")

    def scores(self, out="reports/local"):
        rows = self.results(out)
        rows = rows[~rows.metric.isin(["fit_seconds", "peak_mb"])]
        keys = ["method", "params", "dim", "seed", "selection", "metric"]
        return rows.set_index(keys).value.sort_index().to_dict()

    def fits(self):
        log = self.cwd / "fits.log"
        return log.read_text().split() if log.exists() else []

    def processes(self):
        """Every live process that a command in this directory started."""
        found = psutil.process_iter(["environ", "status"])
        mine = (p for p in found if (p.info["environ"] or {}).get("PYTHONPATH") == str(self.site))
        return [p for p in mine if p.info["status"] != psutil.STATUS_ZOMBIE]

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("lab"))


@pytest.fixture
def notebook(lab, monkeypatch):
    """The lab, for calls in this process."""
    monkeypatch.chdir(lab.cwd)
    monkeypatch.syspath_prepend(lab.site)
    # Python takes two edits of one length within a second for the same file.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    registry.installed.cache_clear()
    assert "zoo" in entry_points(group="manibench").names
    yield lab
    registry.installed.cache_clear()
    fingerprint.forget()
    for name in [name for name in sys.modules if name.startswith("zoo")]:
        del sys.modules[name]


@pytest.fixture
def blobs(notebook):
    from zoo_methods import blobs

    return blobs(labelled=True, seed=0)
