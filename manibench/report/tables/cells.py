"""What a table says of one method in one comparison."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from manibench.report.analysis.comparison import COSTS, Comparison, Entry
from manibench.report.analysis.paired import PairedTest
from manibench.report.analysis.variants import ESTIMATOR
from manibench.report.tables.table import Cell, Column, Style
from manibench.report.text import counted, fact_text, p_text, params_text, score_text, value_text
from manibench.report.wording.caveats import score_caveats
from manibench.report.wording.titles import NO_REDUCTION, Scored, metric_title
from manibench.specs import Role

METHOD = Column("method")
STYLES: dict[str, Style] = {"equal": "best", "not separated": "close", "mixed": "close"}
"""How a score is marked, by the outcome of its test against the first."""


def metric_column(scored: Scored) -> Column:
    """A column of one metric's scores."""
    arrow = {True: "↑", False: "↓", None: ""}[scored.about.higher_is_better]
    return Column(metric_title(scored) if arrow else scored.metric, "score", arrow=arrow)


def name_cell(name: str, role: Role = "method") -> Cell:
    """A method's name, with its role if it is not ranked."""
    suffix = {"method": "", "control": " (control)", "reference": f" ({NO_REDUCTION})"}[role]
    return Cell(name + suffix, method=name)


def score_cell(comparison: Comparison, name: str, again: bool = False, counts: bool = True) -> Cell:
    """A method's mean over seeds, or why it has none.

    Args:
        again: Whether an earlier cell of the line has given these runs' details.
        counts: Whether this is the cell of the line that gives the diagnostics that are counts.
    """
    entry = comparison.entries[name]
    if not entry.scores:
        return Cell(entry.run.status, style="failed" if entry.failed else "muted")
    seeds, caveats = len(entry.scores), score_caveats(comparison, name, again)
    if not comparison.is_score:
        return Cell(fact_text(entry.mean), entry.mean, seeds=seeds, caveats=caveats)
    margin, unit = comparison.margins[name], comparison.about.unit
    return Cell(
        score_text(entry.mean, unit),
        entry.mean,
        margin,
        "" if math.isnan(margin) else score_text(margin, unit, like=entry.mean),
        _style(comparison, name),
        seeds,
        caveats,
        "" if again else _settings(name, entry),
        _diagnostics(entry, whole=True) if counts else {},
        {} if again else _diagnostics(entry, whole=False),
    )


def unreduced_cell(comparison: Comparison) -> Cell:
    """What the metric says that the data itself scores, unless a reference run shows it."""
    entries = comparison.entries.values()
    measured = any(entry.run.method.role == "reference" and entry.scores for entry in entries)
    if measured or math.isnan(value := comparison.unreduced):
        return Cell()
    seeds = {seed for e in entries for seed, s in e.scores.items() if s.unreduced is not None}
    return Cell(score_text(value, comparison.about.unit), value, style="muted", seeds=len(seeds))


def published_cell(comparison: Comparison, name: str) -> Cell:
    """A paper's figure for this method, if there is one."""
    if (figure := comparison.published(name)) is None:
        return Cell()
    return Cell(
        score_text(figure.value, comparison.about.unit),
        figure.value,
        style="published",
        caveats=[f"Published, not measured here, never ranked. {figure.source}".strip()],
        settings=params_text(figure.params),
        counts={name: value_text(value) for name, value in figure.extras.items()},
    )


def gap_cell(test: PairedTest, unit: str) -> Cell:
    """A rival's score less the first's."""
    if math.isnan(test.gap):
        return Cell()
    gap = 0.0 if test.outcome == "equal" else test.gap
    margin = "" if math.isnan(test.margin) else score_text(test.margin, unit, like=gap)
    return Cell(score_text(gap, unit), gap, test.margin, margin)


def p_cell(test: PairedTest) -> Cell:
    """A corrected p-value, if a test was made."""
    return Cell() if math.isnan(test.p) else Cell(p_text(test.p).removeprefix("= "), test.p)


def score_legend(rows: Sequence[Sequence[Cell]], comparisons: Sequence[Comparison]) -> str:
    """How to read these rows of scores. It tells only of what they have."""
    return " ".join(_legend([cell for row in rows for cell in row], comparisons))


def _legend(cells: Sequence[Cell], comparisons: Sequence[Comparison]) -> Iterator[str]:
    counts = {cell.seeds for cell in cells if cell.seeds}
    if len(counts) > 1:
        yield "Means over n seeds."
    elif counts:
        yield "One seed." if counts == {1} else f"Means over {counted(counts.pop(), 'seed')}."
    if any(cell.margin_text for cell in cells):
        yield "± gives the 95 % interval."
    if any(cell.style == "best" for cell in cells):
        outcomes = {test.outcome for c in comparisons for test in c.tests.values()}
        yield "Bold: the best."
        if "not separated" in outcomes:
            yield "Italic: not separated from it (paired test, corrected, 5 %)."
        if "not tested" in outcomes:
            yield "Scores with no ± were not tested."
    if any(test.outcome == "not compared" for c in comparisons for test in c.tests.values()):
        yield "Methods that share no seed are not compared."


def _style(comparison: Comparison, name: str) -> Style:
    if name not in comparison.rivals:
        return "muted"
    if name == comparison.first:
        return "best" if any(test.cases for test in comparison.tests.values()) else ""
    test = comparison.tests.get(name)
    style = STYLES.get(test.outcome, "") if test else ""
    return "" if style == "best" and comparison.entries[name].failed else style


def _settings(name: str, entry: Entry) -> str:
    """What was set or most often chosen, unless the name says it."""
    settings: Counter[str] = Counter()
    for run in entry.finished.values():
        given = [key for key in run.method.changed if f"{key}=" not in name and key != ESTIMATOR]
        keys = [
            *([] if run.method.imported else given),
            *(run.grid if run.selection != "grid" else []),
        ]
        asked = {**run.method.params, "dim": run.dim}
        settings[params_text({key: asked[key] for key in keys if key in asked})] += 1
    return settings.most_common(1)[0][0]


def _diagnostics(entry: Entry, whole: bool) -> dict[str, str]:
    """The means of the estimator's diagnostics that are whole numbers, or of those that are not."""
    facts: dict[str, list[float]] = {}
    for run in entry.finished.values():
        for key, fact in run.metrics.items():
            if fact.higher_is_better is None and key not in COSTS and math.isfinite(fact.value):
                facts.setdefault(key, []).append(fact.value)
    return {
        key: fact_text(fmean(values))
        for key, values in facts.items()
        if all(value % 1 == 0 for value in values) == whole
    }
