"""What the plots of scores share: their scales, their markers and their keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from manibench.report.figures.draw_style import MUTED, wrapped
from manibench.report.figures.plots import Series

_LOG_SPAN = 6


def score_axes(
    figure: Figure, x_label: str, y_label: str, series: Sequence[Series], linear: bool = False
) -> Axes:
    """Axes whose scale of scores is logarithmic if the largest is many times the smallest."""
    axes = figure.add_subplot(xlabel=wrapped(x_label, 70), ylabel=wrapped(y_label, 52))
    axes.grid()
    axes.spines[["top", "right"]].set_visible(False)
    scores = np.array([(p.y, p.published) for s in series for p in s.points], dtype=float)
    scores = scores[np.isfinite(scores)]
    if not linear and scores.size and 0 < _LOG_SPAN * scores.min() < scores.max():
        axes.set_yscale("log")
        label_logs(axes.yaxis, scores.max() / scores.min())
    return axes


def label_logs(axis: Axis, span: float) -> None:
    """Plain numbers on a logarithmic axis whose ends differ by this factor."""
    axis.set_major_locator(LogLocator(subs=(1,) if span > 300 else (1, 2, 5), numticks=12))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())


def key(label: str, **style: Any) -> Line2D:
    """An entry of a legend."""
    plain: dict[str, Any] = {"color": MUTED, "linestyle": "", "markersize": 4.5}
    return Line2D([], [], label=label, **plain | style)


def add_legend(figure: Figure, keys: Sequence[Line2D], **layout: Any) -> Legend:
    """A legend that has every key. Before 3.10, matplotlib drops a label that begins with `_`."""
    legend = figure.legend(keys, [""] * len(keys), **layout)
    for text, entry in zip(legend.get_texts(), keys, strict=True):
        text.set_text(entry.get_label())
    return legend


def unranked_key(series: Sequence[Series]) -> list[Line2D]:
    """The legend's entry for hollow points, if there are any."""
    hollow = any(not point.ranked for one in series for point in one.points)
    return [key("not ranked", marker="o", markerfacecolor="white")] if hollow else []
