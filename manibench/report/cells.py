"""What a table says of one result: its score and marks, its settings, and its diagnostics."""

import math
from collections import Counter
from collections.abc import Sequence

from manibench.report.comparisons import COSTS, MetricInfo
from manibench.report.rows import Result, Row
from manibench.report.table import Cell, Footnotes, Style
from manibench.report.text import counted, fact_text, score_text, value_text
from manibench.report.variants import differing


def score_cell(row: Row, entrant: str, metric: MetricInfo, footnotes: Footnotes) -> Cell:
    """An entrant's mean over seeds, or why it has none."""
    result = row.results.get(entrant)
    if result is None:
        return Cell()
    if not result.finished:
        return Cell(result.run.status, style=_style(row, entrant), hint=result.run.message)
    notes = _notes(result, len(row.seeds))
    marks, hint = footnotes.mark(*notes), " ".join(notes)
    if metric.higher_is_better is None:
        return Cell(fact_text(result.value), result.value, marks=marks, hint=hint)
    margin = row.margins[entrant]
    margin_text = "" if math.isnan(margin) else score_text(margin, metric.unit, like=result.value)
    text = score_text(result.value, metric.unit)
    return Cell(text, result.value, margin, margin_text, _style(row, entrant), marks, hint=hint)


def _style(row: Row, entrant: str) -> Style:
    result = row.results[entrant]
    if not result.finished:
        return "failed" if result.failed else "muted"
    if result.flagged or not result.competes:
        return "muted"
    return "best" if entrant in row.best else "tied" if entrant in row.tied else ""


def _notes(result: Result, seeds: int) -> list[str]:
    scores = result.scores.values()
    # Seeds often give one note with different numbers in it, and one example is enough.
    flags = [f"Not ranked. {score.note}".strip() for score in scores if not score.ranked][:1]
    notes = flags or [score.note for score in scores if score.note][:1]
    if result.failed:
        notes.append(f"Failed on {len(result.failed)} of {seeds} seeds, which the mean leaves out.")
    elif len(scores) < seeds:
        notes.append(f"From {len(scores)} of {counted(seeds, 'seed')}.")
    return notes


def setting_names(results: Sequence[Result]) -> list[str]:
    """The parameters of an entrant that were chosen, or that change from row to row."""
    runs = [run for result in results for run in result.finished.values()]
    chosen = {name for run in runs if run.selection != "grid" for name in run.grid}
    return sorted(chosen | set(differing([run.method.params for run in runs])))


def settings_of(result: Result, names: Sequence[str]) -> dict[str, str]:
    """The named parameters, as they were most often set over the seeds."""
    asked = [{**run.method.params, "dim": run.dim} for run in result.finished.values()]
    texts = Counter(
        tuple((n, value_text(params[n])) for n in names if n in params) for params in asked
    )
    return dict(texts.most_common(1)[0][0]) if texts else {}


def diagnostics_of(result: Result) -> dict[str, float]:
    """What the estimator reported of its fit, such as a chart count."""
    return {name: value for name, value in result.facts.items() if name not in COSTS}


def counts_of(result: Result) -> dict[str, float]:
    """The diagnostics that are counts. They stand beside a score even where room is short."""
    runs = result.finished.values()
    uneven = {n for run in runs for n, fact in run.metrics.items() if fact.value % 1}
    return {name: value for name, value in diagnostics_of(result).items() if name not in uneven}
