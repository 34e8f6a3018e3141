"""Writes a report folder from one or more stores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from manibench.report.contents import gather
from manibench.report.files import update_folder, write_text
from manibench.report.folder import check_folder
from manibench.report.page import render_page
from manibench.report.results import results_csv
from manibench.specs import Figure
from manibench.store import Store, current


def build_report(
    stores: Sequence[Store],
    out: Path,
    *,
    figures: Sequence[Figure] = (),
    methods: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    standalone: bool = False,
) -> None:
    """Write `results.csv`, `tables/`, `figures/` and `index.html` in `out`."""
    check_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    # The stores are read under the lock, so that the last command to write has seen every run.
    with FileLock(out / ".report.lock"):
        records = current(record for store in stores for record in store.records())
        write_text(out / "results.csv", results_csv(records))
        contents = gather(records, stores)
        update_folder(out, contents.tables(), contents.plots())
        write_text(out / "index.html", render_page(contents, out))
