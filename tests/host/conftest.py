import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, nullcontext
from importlib.metadata import entry_points
from pathlib import Path

import pandas as pd
import psutil
import pytest

from manibench import registry
from manibench.run import fingerprint
from manibench.sandbox.worker import Worker

PROGRAM = "from manibench.cli.main import main; main()"
# Drawing takes half of a small command's time, and few of these tests look at a figure.
UNDRAWN = (
    "import manibench.report.build as b; "
    "b._draw = lambda plots, _: {plot.name: b.FigureError('Not drawn') for plot in plots}; "
)
# submitit waits this long for the result of a job that has died.
IMPATIENT = "import submitit; submitit.Job._results_timeout_s = 1; "
# Only a command that hangs takes this long, however busy the machine is.
PATIENCE_SECONDS = 400


class Lab:
    """A user's working directory, with the zoo plugin installed beside it."""

    def __init__(self, root, warm):
        self._warm, self._outputs = warm, [root / "stdout", root / "stderr"]
        self.cwd, self.site = root / "work", root / "site"
        self.cwd.mkdir()
        shutil.copytree(Path(__file__).with_name("zoo"), self.site)
        self.install("zoo", "zoo")
        self.prelude = UNDRAWN
        # A limit on threads must come from manibench, or its test would prove nothing.
        self.env = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
        self.env["PYTHONPATH"] = str(self.site)

    def install(self, package, module, version="1.0"):
        info = self.site / f"{package}.dist-info"
        info.mkdir(exist_ok=True)
        metadata = f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
        (info / "METADATA").write_text(metadata)
        (info / "entry_points.txt").write_text(f"[manibench]\n{package} = {module}\n")

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-P", "-c", self._program(arguments), *arguments]
        return subprocess.Popen(command, cwd=self.cwd, env=self.env, **pipes, **options)

    def run(self, *arguments, status=0, **options):
        """Run a command to its end. With no prelude it gets a new interpreter."""
        if self._warm and self.prelude and not options:
            returned, out, err = self._forked(arguments)
        else:
            process = self.start(*arguments, **options)
            out, err = process.communicate(timeout=PATIENCE_SECONDS)
            returned = process.returncode
        assert returned == status, out + err
        assert "Traceback" not in out + err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def _program(self, arguments):
        return self.prelude + IMPATIENT * any("submitit" in word for word in arguments) + PROGRAM

    def _forked(self, arguments):
        request = {"program": self._program(arguments), "arguments": arguments, "env": self.env}
        request |= {"cwd": self.cwd, "outputs": self._outputs, "seconds": PATIENCE_SECONDS}
        print(json.dumps(request, default=str), file=self._warm.stdin, flush=True)
        return int(self._warm.stdout.readline()), *(path.read_text() for path in self._outputs)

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
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture(scope="session")
def warm():
    """The process in `warm.py`. Only on Linux is it safe to fork after those imports."""
    if sys.platform != "linux":
        yield None
        return
    command = [sys.executable, "-P", Path(__file__).with_name("warm.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, **pipes) as host:
        yield host


@pytest.fixture(scope="session")
def workers():
    """Two workers for tests of the built-in plugins, so that libraries load and compile once."""
    with closing(Worker(1)) as first, closing(Worker(1)) as second:
        yield first, second


@pytest.fixture
def warm_compare(workers, monkeypatch):
    """Has `manibench.compare` use the first of `workers`, which does not know the zoo."""
    monkeypatch.setattr("manibench.notebook.Worker", lambda threads: workers[0])
    monkeypatch.setattr("manibench.notebook.closing", nullcontext)


@pytest.fixture
def lab(tmp_path, warm):
    return Lab(tmp_path, warm)


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory, warm):
    return Lab(tmp_path_factory.mktemp("lab"), warm)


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
