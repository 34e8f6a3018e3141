"""The tables that say what went wrong, and where every number came from."""

import json
from collections.abc import Iterable, Sequence

from manibench.report.studies import Source
from manibench.report.table import Cell, Column, Table
from manibench.report.text import params_text, value_text
from manibench.report.variants import differing, grouped, row_dim
from manibench.store.records import Record

_PROBLEMS = {
    "failed": Cell("failed", style="failed"),
    "timeout": Cell("timeout", style="failed"),
    "ok": Cell("warning"),
    "skipped": Cell("skipped", style="muted"),
}


def problems_table(sources: Sequence[Source]) -> Table:
    """The runs that did not finish, or did with a warning. Those with one reason share a line."""
    troubled = [(s.title, r) for s in sources for r in s.runs if r.status != "ok" or r.message]
    reasons = grouped(
        troubled,
        lambda p: (list(_PROBLEMS).index(p[1].status), p[0], p[1].method.name, p[1].message),
    )
    rows = []
    for (_, title, method, message), pairs in sorted(reasons.items()):
        runs = [run for _, run in pairs]
        rows.append(
            [
                _PROBLEMS[runs[0].status],
                Cell(method),
                Cell(title),
                Cell(_spans(filter(None, map(row_dim, runs))) or "chosen"),
                Cell(_spans(run.seed for run in runs)),
                Cell(", ".join(sorted({run.selection for run in runs}))),
                Cell(message),
            ]
        )
    titles = ("status", "method", "data set", "d", "seed", "selection", "reason")
    return Table("problems", "Failed and skipped runs.", [Column(t) for t in titles], rows)


def _spans(numbers: Iterable[int]) -> str:
    """Whole numbers with runs of them shortened, as in `1–4, 7`."""
    runs = grouped(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]).values()
    return ", ".join(f"{r[0][1]}–{r[-1][1]}" if len(r) > 1 else str(r[0][1]) for r in runs)


def provenance_tables(sources: Sequence[Source]) -> list[Table]:
    """The methods, data, metrics and machines of the runs."""
    runs = [run for source in sources for run in source.runs]
    tables = [_methods(runs), _data(sources), _metrics(runs), _machines(runs), _libraries(runs)]
    return [table for table in tables if table.rows]


def _methods(runs: Sequence[Record]) -> Table:
    rows = []
    for name, found in sorted(grouped(runs, lambda run: run.method.name).items()):
        method = found[-1].method
        varied = differing([run.method.params for run in found])
        params = {key: "varies" if key in varied else value for key, value in method.params.items()}
        rows.append((name, method.role, params_text(params), method.citation))
    return _table("Methods", ("method", "role", "parameters", "citation"), rows)


def _data(sources: Sequence[Source]) -> Table:
    rows = []
    for source in sources:
        seeds = grouped(sorted(source.runs, key=lambda r: r.seed), lambda r: r.dataset.checksum)
        digits = None if len(seeds) == 1 else 16
        checksums = "; ".join(
            f"seed {_spans(run.seed for run in runs)}: {checksum[:digits]}"
            for checksum, runs in seeds.items()
        )
        rows.append((source.title, checksums, source.info.citation))
    return _table("Data", ("data set", "SHA-256 of the arrays", "citation"), rows)


def _metrics(runs: Sequence[Record]) -> Table:
    cited = {name: m.citation for run in runs for name, m in run.metrics.items() if m.citation}
    return _table("Metrics", ("metric", "citation"), sorted(cited.items()))


def _machines(runs: Sequence[Record]) -> Table:
    def machine(run: Record) -> str:
        return json.dumps({k: v for k, v in run.environment.items() if k != "libraries"})

    machines = [(json.loads(key), len(found)) for key, found in grouped(runs, machine).items()]
    keys = list(dict.fromkeys(key for facts, _ in machines for key in facts))
    rows = [(*(value_text(f.get(key, "")) for key in keys), str(n)) for f, n in machines if f]
    return _table("Machines", (*keys, "runs"), rows)


def _libraries(runs: Sequence[Record]) -> Table:
    used = {pair for run in runs for pair in run.environment.get("libraries", {}).items()}
    versions = grouped(sorted(used), lambda pair: pair[0])
    rows = [(name, ", ".join(version for _, version in found)) for name, found in versions.items()]
    return _table("Libraries", ("library", "versions"), rows)


def _table(caption: str, titles: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    cells = [[Cell(text) for text in row] for row in rows]
    return Table(caption.lower(), caption, [Column(title) for title in titles], cells)
