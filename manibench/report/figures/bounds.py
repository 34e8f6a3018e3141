"""Keeps a curve's scale and bands to the range that its scores can have."""

import math
from collections.abc import Sequence
from dataclasses import replace

from manibench.report.analysis.comparison import Comparison
from manibench.report.figures.plots import Curves, Plot

# By unit: the usual limit of a score.
_CEILINGS = {"": 1.0, "%": 100.0}


def bounded(plot: Plot, comparisons: Sequence[Comparison]) -> Plot:
    """These comparisons' curves, with bands that stop at 0, 1 or 100 % if no score passes it.

    Only a score that is best when low may get a logarithmic axis, which spreads the values near 0.
    """
    assert isinstance(plot.content, Curves)
    about = comparisons[0].about
    values = [score.value for comparison in comparisons for score in comparison.scores]
    ceiling = _CEILINGS.get(about.unit, math.inf)
    low = 0.0 if min(values) >= 0 else -math.inf
    high = ceiling if max(values) <= ceiling else math.inf
    points = [point for series in plot.content.series for point in series.points]
    cuts = {
        low: any(point.y - point.margin < low for point in points),
        high: any(point.y + point.margin > high for point in points),
    }
    ends = " and ".join(f"{end:g}" for end, is_cut in cuts.items() if is_cut)
    caveats = [
        *plot.caveats,
        *[f"Intervals are cut at {ends}, which no score passes."] * bool(ends),
    ]
    curves = replace(plot.content, bounds=(low, high), linear_y=bool(about.higher_is_better))
    return replace(plot, content=curves, caveats=caveats)
