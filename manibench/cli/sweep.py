"""The main command: hands a checked sweep to Hydra, then prints its table and builds the report."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import hydra
from hydra._internal.utils import get_args_parser
from omegaconf import DictConfig
from rich.console import Console

from manibench.cli.console import say
from manibench.cli.journal import Journal
from manibench.cli.options import register
from manibench.cli.preflight import CONFIG_MODULE, Sweep, preflight
from manibench.cli.progress import SweepProgress
from manibench.cli.task import close_workers, run_task
from manibench.errors import InputError
from manibench.registry import installed
from manibench.run.guard import Guard
from manibench.run.provenance import literal
from manibench.store import Store


def sweep(arguments: list[str]) -> int:
    """Run the jobs that the arguments ask for. The status is 0 only if none of them failed."""
    register(installed())
    flags = get_args_parser().parse_intermixed_args(arguments)
    if flags.hydra_help or flags.shell_completion or (flags.help and not flags.overrides):
        _call_hydra(arguments, lambda config: None)
        return 0
    if flags.config_path or flags.config_name or flags.experimental_rerun:
        raise InputError("Put your own presets in DIR/experiment/, and pass --config-dir DIR.")
    overrides = list(flags.overrides)
    if flags.config_dir:
        folder = f"file://{Path(flags.config_dir).resolve().as_posix()}"
        overrides.append(f"hydra.searchpath={literal([folder])}")
    checked = preflight(overrides, installed())
    if flags.help or flags.cfg or flags.info:
        # Hydra describes one job, not a sweep.
        asked = [a for a in arguments if a not in (*flags.overrides, "-m", "--multirun")]
        _call_hydra([*checked.first_job, *asked], lambda config: None)
        return 0
    if checked.out.exists() and not checked.out.is_dir():
        raise InputError(f"out must name a folder, but {checked.out} is a file.")
    logs = checked.out / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="journal-", dir=logs) as folder:
        journal = Journal(Path(folder).resolve())
        with SweepProgress(journal, checked.n_jobs):
            _launch(checked, journal)
        journal.catch_up()
    return _conclude(journal, Store(checked.out))


def _launch(checked: Sweep, journal: Journal) -> None:
    folder, at_once = journal.folder, checked.at_once
    guard = Guard()
    os.environ |= guard.environment | {"HYDRA_FULL_ERROR": "1"}
    try:
        _call_hydra(["-m", *checked.overrides], lambda config: run_task(config, folder, at_once))
    except Exception as error:
        # The runs that did finish still deserve their table.
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        journal.errors[f"The sweep stopped early: {reason}"] = None
    except BaseException:
        guard.stop_all(grace=0.5)
        raise
    finally:
        close_workers()
        guard.dismiss()


def _call_hydra(arguments: list[str], task: Callable[[DictConfig], None]) -> None:
    sys.argv[1:] = arguments
    hydra.main(f"pkg://{CONFIG_MODULE}", "config", version_base="1.3")(task)()


def _conclude(journal: Journal, store: Store) -> int:
    records = [record for run_id in journal.fitted if (record := store.record(run_id))]
    for note in journal.notes:
        say(note)
    for error in journal.errors:
        say(f"Error: {error}")
    if not records:
        if not journal.errors:
            raise InputError("This command selects no run.")
        return 1
    # Help and mistyped commands should not wait for these.
    from manibench.cli.reporting import report_on
    from manibench.report.terminal import print_table

    fits = [r for r in records if r.selection in ("fixed", "grid")]
    fresh = sum(journal.fitted[record.run_id] for record in fits)
    troubled = [r for r in fits if r.status != "skipped" and r.message]
    try:
        print_table(records, Console())
        say(f"Runs: {fresh} new, {len(fits) - fresh} from the store.")
        for record in troubled[:5]:
            say(f"Log of {record.method.name}, dim={record.dim}: {store.log_path(record.run_id)}")
    finally:
        # A reader that stops early, such as `head`, must not cost the report.
        report_on([store.root], store.root)
    return int(bool(troubled or journal.errors))
