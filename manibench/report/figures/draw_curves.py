"""Draws scores against a parameter."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from manibench.report.figures.draw_axes import add_legend, key, label_logs, score_axes, unranked_key
from manibench.report.figures.draw_style import wrapped
from manibench.report.figures.plots import MOST_BANDS, Curves, Series

_MOST_TICKS = 10
_MOST_MARKERS = 15
_LOG_SPAN = 30
_NAME_LETTERS = 34


def draw_curves(figure: Figure, curves: Curves) -> None:
    """The curves, with their legend at the right in the order of merit."""
    axes = score_axes(figure, curves.x_label, curves.y_label, curves.series, curves.linear_y)
    places = _lay_out_x(axes, curves)
    keys = [
        _draw_series(axes, series, places, rank, curves.bounds)
        for rank, series in enumerate(curves.series)
        if series.points
    ]
    if any(point.published is not None for series in curves.series for point in series.points):
        keys.append(key("published", linestyle=":", marker="x"))
    keys += unranked_key(curves.series)
    legend = add_legend(figure, keys, loc="outside right upper", labelspacing=0.4)
    width, height = np.divide(legend.get_window_extent().size, figure.dpi)
    figure.set_size_inches(max(6.2, 4.6 + width), max(3.4, height + 0.2))


def _lay_out_x(axes: Axes, curves: Curves) -> dict[float | str, float]:
    """Each value's place on the axis."""
    found = [point.x for series in curves.series for point in series.points]
    values = [x for x in dict.fromkeys([*curves.order, *found]) if x in found]
    numbers = sorted(x for x in values if not isinstance(x, str) and np.isfinite(x))
    if len(numbers) < len(values):
        names = [wrapped(x, 60 // len(values)) if isinstance(x, str) else f"{x:g}" for x in values]
        axes.set_xticks(range(len(values)), names, rotation=90 * (len(values) > _MOST_TICKS))
        return {x: place for place, x in enumerate(values)}
    spaced = np.array(numbers)
    if len(numbers) > 2 and 0 < _LOG_SPAN * numbers[0] < numbers[-1] > 4 * np.median(numbers):
        axes.set_xscale("log")
        label_logs(axes.xaxis, numbers[-1] / numbers[0])
        spaced = np.log(spaced)
    elif all(x == round(x) for x in numbers):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if 0 < len(numbers) <= _MOST_TICKS and (25 * np.diff(spaced) >= np.ptp(spaced)).all():
        axes.set_xticks(numbers, [f"{x:,.7g}" for x in numbers])
    return {x: x for x in numbers}


def _draw_series(
    axes: Axes,
    series: Series,
    places: Mapping[float | str, float],
    rank: int,
    bounds: tuple[float, float],
) -> Line2D:
    """Returns its entry in the legend."""
    points = sorted(series.points, key=lambda point: places[point.x])
    x, y, published = np.array([(places[p.x], p.y, p.published) for p in points], dtype=float).T
    colour, marker = series.look.colour, series.look.marker
    name = wrapped(series.name, _NAME_LETTERS)
    size = 4.5 if len(x) <= _MOST_MARKERS else 2.5
    layer = 2 + 1 / (rank + 1)
    if (known := ~np.isnan(published)).any():
        axes.plot(x[known], published[known], ":x", color=colour, markersize=size, linewidth=0.9)
    if series.reference and np.ptp(y) == 0:
        axes.axhline(y[0], color=colour, linestyle="--", linewidth=1.1)
        return key(name, color=colour, linestyle="--")
    dashes = "--" if series.reference else "-"
    width = 1.6 if rank < MOST_BANDS else 0.8
    axes.plot(x, y, color=colour, ls=dashes, marker=marker, ms=size, lw=width, zorder=layer)
    margins = np.array([point.margin for point in points])
    low, high = np.clip([y - margins, y + margins], *bounds)
    if rank < MOST_BANDS and len(x) > 1:
        axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
    elif rank < MOST_BANDS:
        axes.vlines(x, low, high, color=colour, alpha=0.5)
    if any(hollow := [not point.ranked for point in points]):
        axes.plot(x[hollow], y[hollow], marker, color=colour, ms=size + 1, mfc="w", zorder=layer)
    return key(name, color=colour, linestyle=dashes, marker=marker)
