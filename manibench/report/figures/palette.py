"""One colour and one marker for each method, the same in the page and in every figure."""

from collections.abc import Mapping

from manibench.report.analysis import Analysis
from manibench.report.analysis.grouping import natural
from manibench.report.figures.plots import Look

# Okabe and Ito's colours without their yellow, which is lost on white, then others, some of them
# Paul Tol's. No set this large is distinct for every eye, so markers differ too.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#663300", "#44aa99"),
    *("#000000", "#ee6677", "#225555", "#9988dd", "#99bb55", "#bb0011", "#ddaa88"),
)
_MARKERS = "os^DvPX<>*pd"
_GREYS = ("#8a8f98", "#555a63", "#b0b5bd")

UNREDUCED = Look(_GREYS[1])

Turns = dict[str, list[str]]
"""The `methods`, and the `others`, which are grey, in the order in which they got their looks."""


def take_turns(analysis: Analysis, earlier: Mapping[str, list[str]]) -> Turns:
    """Those that had a look keep it. The rest follow in the order in which they first ran."""
    turns = {group: list(earlier.get(group, [])) for group in ("methods", "others")}
    compared = {name for comparison in analysis.comparisons for name in comparison.entries}
    runs = [(name, run) for named in analysis.runs.values() for name, run in named]
    for name, run in sorted(runs, key=lambda pair: pair[1].finished):
        taken = turns["methods" if run.method.role == "method" else "others"]
        if name in compared and analysis.variants[name] not in taken:
            taken.append(analysis.variants[name])
    return turns


def looks(analysis: Analysis, turns: Turns) -> dict[str, Look]:
    """The look of each method that is compared, by the name that it is shown under."""
    by_variant = {
        variant: Look(colours[turn % len(colours)], _MARKERS[turn % len(_MARKERS)])
        for group, colours in (("others", _GREYS), ("methods", _COLOURS))
        for turn, variant in enumerate(turns[group])
    }
    names = sorted({name for c in analysis.comparisons for name in c.entries}, key=natural)
    return {name: by_variant[analysis.variants[name]] for name in names}
