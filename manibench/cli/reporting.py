"""Builds the report, and tells the user where it is and what was damaged."""

from collections.abc import Sequence
from pathlib import Path

from manibench.cli.console import say
from manibench.errors import InputError
from manibench.report.build import build_report
from manibench.store import Store


def report_on(folders: Sequence[Path], out: Path) -> None:
    """Write the report of these stores into `out`."""
    for folder in folders:
        if not (folder / "runs").is_dir():
            raise InputError(f"{folder} is not a result store: it has no folder `runs`.")
    stores = [Store(folder) for folder in folders]
    build_report(stores, out)
    for store in stores:
        for warning in store.damage_warnings():
            say(warning)
    say(f"Report: {out / 'index.html'}")
