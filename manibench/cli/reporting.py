"""Ends a command with its table and its report, and merges stores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Console

from manibench.cli.console import say
from manibench.cli.journal import Journal
from manibench.errors import InputError
from manibench.export import export_command
from manibench.registry import installed
from manibench.report.analysis import analyse
from manibench.report.analysis.points import winning_run
from manibench.report.build import build_report
from manibench.report.folder import check_folder
from manibench.report.terminal import print_table
from manibench.run.checks import COLLAPSED
from manibench.store import Store, current
from manibench.store.records import Record

_QUICK_TO_READ = 300


def conclude(journal: Journal, store: Store) -> int:
    """Show what a sweep has done, and return its exit status."""
    records = [record for run_id in journal.fitted if (record := store.record(run_id))]
    if not records:
        if not journal.errors:
            raise InputError("This command selects no run.")
        return 1
    fits = [r for r in records if r.selection in ("fixed", "grid")]
    fresh = sum(journal.fitted[record.run_id] for record in fits)
    troubled = [record for record in records if _is_trouble(record)]
    try:
        analysis = analyse(records)
        print_table(analysis, Console())
        say(f"Runs: {fresh} new, {len(fits) - fresh} from the store.")
        for record in troubled[:5]:
            if (log := store.log_path(record.run_id)).exists():
                say(f"Log of {record.method.name}, dim={record.dim}: {log}")
        if winner := winning_run(analysis.comparisons):
            name, run = winner
            best = next(record for record in records if record.run_id == run.run_id)
            # A short command must be checked against every run. One that names the run need not.
            others = [] if store.holds_over(_QUICK_TO_READ) else current(store.records())
            command = export_command(best, others, str(store.root))
            say(f"To export {name} at d = {run.dim}: {command}")
    finally:
        # A reader that stops early, such as `head`, must not cost the report.
        report_on([store], store.root)
    return int(bool(troubled or journal.errors))


def report_on(
    stores: Sequence[Store],
    out: Path,
    methods: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    standalone: bool = False,
) -> None:
    """Write the report of these stores into `out`. If that is a store, the others are merged in."""
    check_folder(out)
    if (out / "runs").is_dir():
        others = [store for store in stores if not store.root.samefile(out)]
        stores = [Store(out)]
        for other in others:
            say(f"Copied {stores[0].take_from(other)} runs from {other.root} into {out}.")
    else:
        others = []
    figures = list(installed().figures.specs.values())
    build_report(stores, out, figures=figures, methods=methods, names=names, standalone=standalone)
    for store in (*stores, *others):
        for warning in store.damage_warnings():
            say(warning)
    say(f"Report: {out / 'index.html'}")


def _is_trouble(record: Record) -> bool:
    # A grid reaches to extremes on purpose. If every point collapses, the tuned run itself fails.
    too_extreme = record.selection == "grid" and record.message.startswith(COLLAPSED)
    return record.status != "skipped" and bool(record.message) and not too_extreme
