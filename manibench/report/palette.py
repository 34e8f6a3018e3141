"""One colour and one marker for each entrant, the same in the page and in every figure."""

from collections.abc import Iterable
from itertools import cycle

from manibench.report.figures.plots import Look
from manibench.report.studies import Study

# Okabe and Ito's colours without their yellow, which is lost on white, then others, some of them
# Paul Tol's. No set this large is distinct for every eye, so markers differ too.
_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#117733", "#aa4499", "#663300", "#44aa99"),
    *("#000000", "#ee6677", "#225555", "#9988dd", "#99bb55", "#bb0011", "#ddaa88"),
)
_MARKERS = "os^DvPX<>*pd"
_GREYS = ("#8a8f98", "#555a63", "#b0b5bd")


def looks(studies: Iterable[Study]) -> dict[str, Look]:
    """Colours for the methods in the order of their names. What is not ranked is grey."""
    roles = {
        name: runs[0].method.role
        for study in studies
        for row in study.rows.values()
        for name, runs in row.items()
    }
    methods = sorted(name for name, role in roles.items() if role == "method")
    others = sorted(roles.keys() - set(methods))
    return {
        name: Look(colour, marker)
        for names, colours in ((methods, _COLOURS), (others, _GREYS))
        for name, colour, marker in zip(names, cycle(colours), cycle(_MARKERS))
    }
