"""Draws scores against dimension and time, and the critical-difference diagram."""

import math

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from manibench.report.figures.draw_style import INK, MUTED, shortened, titled_figure
from manibench.report.figures.plots import Chart, RankDiagram, Series

_LOG_SPAN = 6
_MOST_BANDS = 6
_MOST_NAMES = 36
_MOST_MARKERS = 15
_NAME_LENGTH = 34
_LINE_INCHES = 0.165
_LETTER_INCHES = 0.066


def draw_chart(chart: Chart) -> Figure:
    """The chart, with its legend at the right in the order of merit."""
    legend = _legend(chart)
    legend_width = 0.55 + _LETTER_INCHES * max(len(name) for name, _ in legend)
    width, height = max(6.2, 4.4 + legend_width), max(3.7, 0.55 + _LINE_INCHES * len(legend))
    figure = titled_figure(chart.title, width, height)
    box = (0.85 / width, 0.5 / height, 1 - (0.9 + legend_width) / width, 1 - 0.9 / height)
    axes = figure.add_axes(box, ylabel=shortened(chart.y_label, 46))
    scores = [y for s in chart.series for y in (*s.y, *s.published) if not math.isnan(y)]
    if min(scores) > 0 and max(scores) > _LOG_SPAN * min(scores):
        axes.set_yscale("log")
        _label_logs(axes.yaxis, scores)
    for place, series in reversed(list(enumerate(chart.series))):
        if chart.against == "time":
            _draw_point(axes, series)
        else:
            _draw_curve(axes, series, prominent=place < _MOST_BANDS)
    places = sorted({x for series in chart.series for x in series.x})
    if chart.against == "time":
        axes.set(xscale="log", xlabel="time (s)", xlim=(places[0] / 2.5, places[-1] * 2.5))
        _label_logs(axes.xaxis, list(axes.get_xlim()))
    else:
        axes.set_xlabel("dimension d")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        if len(places) <= 8 and min(np.diff(places), default=0) * 25 >= places[-1] - places[0]:
            axes.set_xticks(places)
    sns.despine(ax=axes)
    names, handles = zip(*legend, strict=True)
    axes.legend(
        handles, names, loc="upper left", bbox_to_anchor=(1, 1.02), frameon=False, fontsize=8,
        labelspacing=0.4,
    )  # fmt: skip
    return figure


def _legend(chart: Chart) -> list[tuple[str, Line2D]]:
    curves = chart.against == "dimension"
    legend = []
    for series in chart.series[:_MOST_NAMES]:
        line = curves and series.reference
        handle = Line2D([], [], color=series.look.colour, marker="" if line else series.look.marker)
        handle.set(linestyle="--" if line else "-" if curves else "", markersize=4.5)
        legend.append((shortened(series.name, _NAME_LENGTH), handle))
    if any(not math.isnan(y) for series in chart.series for y in series.published):
        legend.append(("published", Line2D([], [], color=MUTED, linestyle=":", marker="x")))
    if any(any(series.flagged) for series in chart.series):
        legend.append(("not ranked", Line2D([], [], color=MUTED, ls="", marker="o", mfc="white")))
    return legend


def _draw_curve(axes: Axes, series: Series, prominent: bool) -> None:
    colour, x, y = series.look.colour, np.array(series.x), np.array(series.y)
    if series.reference:
        axes.axhline(float(y.mean()), color=colour, linestyle="--", linewidth=1.1)
        return
    size = 4.5 if len(x) <= _MOST_MARKERS else 2.5
    width = 1.6 if prominent else 0.8
    axes.plot(x, y, color=colour, marker=series.look.marker, markersize=size, linewidth=width)
    if prominent:
        axes.fill_between(x, *_interval(axes, series), color=colour, alpha=0.16, linewidth=0)
    known = ~np.isnan(series.published)
    if known.any():
        published = np.array(series.published)[known]
        axes.plot(x[known], published, ":x", color=colour, markersize=size, linewidth=0.9)
    _hollow_out(axes, series, size + 1)


def _draw_point(axes: Axes, series: Series) -> None:
    colour = series.look.colour
    axes.plot(series.x * 2, np.ravel(_interval(axes, series)), color=colour, linewidth=1)
    axes.plot(series.x, series.y, color=colour, marker=series.look.marker, markersize=7)
    _hollow_out(axes, series, 7)


def _interval(axes: Axes, series: Series) -> tuple[list[float], list[float]]:
    y, margins = np.array(series.y), np.array(series.margins)
    # A logarithmic axis cannot follow an interval down to 0.
    low = np.maximum(y - margins, y / 3) if axes.get_yscale() == "log" else y - margins
    return low.tolist(), (y + margins).tolist()


def _hollow_out(axes: Axes, series: Series, size: float) -> None:
    if any(series.flagged):
        x, y = np.array([series.x, series.y])[:, series.flagged]
        axes.plot(x, y, series.look.marker, color=series.look.colour, ms=size, mfc="white")


def _label_logs(axis: Axis, values: list[float]) -> None:
    span = max(values) / min(values)
    steps = (1,) if span > 300 else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())


def draw_rank_diagram(diagram: RankDiagram) -> Figure:
    """Demšar's diagram: the better half is named at the left, and the worse at the right."""
    count, bars = len(diagram.entrants), len(diagram.cliques)
    half = (count + 1) // 2
    names = [f"{shortened(name, _NAME_LENGTH)}  {rank:.2f}" for name, rank, _ in diagram.entrants]
    side = 0.35 + 1.12 * _LETTER_INCHES * max(map(len, names))
    first_name = 0.2 + 0.075 * bars
    depth = first_name + 0.19 * half
    width, height = max(7, 3.6 + 2 * side), 1 + depth
    figure = titled_figure(diagram.title, width, height)
    axes = figure.add_axes((side / width, 0, 1 - 2 * side / width, depth / height))
    axes.set(xlim=(1, count), ylim=(depth, 0))
    axes.set_axis_off()

    def line(x: list[float], y: list[float], colour: str = INK, thickness: float = 0.9) -> None:
        axes.plot(x, y, color=colour, linewidth=thickness, clip_on=False)

    line([1, count], [0, 0])
    for rank in range(1, count + 1, 1 + count // 22):
        line([rank, rank], [0, -0.05])
        axes.text(rank, -0.08, str(rank), ha="center", size=8, color=MUTED)
    end = min(1 + diagram.critical_difference, count)
    line([1, 1, 1, end, end, end], [-0.35, -0.29, -0.32, -0.32, -0.29, -0.35])
    axes.text(1, -0.4, f"CD = {diagram.critical_difference:.2f}", size=8)
    overhang = 0.03 * (count - 1)
    for place, (name, (_, mean, look)) in enumerate(zip(names, diagram.entrants, strict=True)):
        left = place < half
        y = first_name + 0.19 * (place if left else count - 1 - place)
        x = 1 - overhang if left else count + overhang
        line([mean, mean, x], [0, y, y], look.colour, 1.4)
        label = f"{name} " if left else f" {name}"
        axes.text(x, y, label, ha="right" if left else "left", va="center", size=9)
    for place, (low, high) in enumerate(diagram.cliques):
        line([low, high], [0.1 + 0.075 * place] * 2, thickness=2.6)
    return figure
