"""The comparison table that a command prints."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from manibench.records import Record


def print_table(records: Iterable[Record], console: Console) -> None:
    """Print one command's runs."""
    table = Table("dataset", "method", "dim", "seed", "selection", "result")
    for run in records:
        scores = ", ".join(f"{name} {score.value:.4g}" for name, score in run.metrics.items())
        result = scores if run.status == "ok" else f"{run.status}: {run.message}"
        cells = (run.dataset.name, run.method.name, run.dim, run.seed, run.selection, result)
        table.add_row(*(Text(str(cell)) for cell in cells))
    console.print(table)
