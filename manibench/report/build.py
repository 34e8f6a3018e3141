"""Writes a report folder from one or more stores."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from filelock import FileLock

from manibench.atomic import write_atomically
from manibench.report.results import results_csv
from manibench.store import Store, current


def build_report(stores: Sequence[Store], out: Path) -> None:
    """Write `results.csv` and `index.html` in `out`."""
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".report.lock"):
        table = results_csv(current(record for store in stores for record in store.records()))
        write_atomically(out / "results.csv", table.encode())
        write_atomically(out / "index.html", f"<pre>{escape(table)}</pre>".encode())
