"""Draws methods as named points, with their Pareto front."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Annotation

from manibench.data import BoolArray, FloatArray
from manibench.report.figures.draw_axes import key, label_logs, score_axes, unranked_key
from manibench.report.figures.draw_style import INK, MUTED, wrapped
from manibench.report.figures.plots import Scatter

_CROWD = 12
# In typographic points: a marker's radius, and the gaps at which a name is tried.
_RADIUS = 4.0
_GAPS = np.array([5.0, 12, 20, 30, 42, 56, 72, 90])
_ANGLES = np.radians(np.arange(0, 360, 22.5))


def pareto_front(gains: FloatArray) -> BoolArray:
    """Shape (n,). Which rows of `gains`, of shape (n, 2), no other row beats. Higher is better.

    Example:
        >>> import numpy as np
        >>> from manibench.report.figures.draw_scatter import pareto_front
        >>> pareto_front(np.array([[1, 3], [1, 2], [2, 1]])).tolist()
        [True, False, True]
    """
    lead = gains[:, None] - gains
    return np.asarray(~((lead >= 0).all(axis=2) & (lead > 0).any(axis=2)).any(axis=0))


def draw_scatter(figure: Figure, scatter: Scatter) -> None:
    """Each method beside its name, which is bold on the front."""
    marks = [(series, point) for series in scatter.series for point in series.points]
    figure.set_size_inches((6.8, 5) if len(marks) > _CROWD else (6.2, 3.8))
    linear = scatter.linear_y or scatter.higher_y_is_better
    axes = score_axes(figure, scatter.x_label, scatter.y_label, scatter.series, linear)
    xy = np.array([(point.x, point.y) for _, point in marks], dtype=float)
    axes.margins(0.1, 0.08)
    if scatter.log_x:
        ends = xy[:, 0].min() / 2.5, xy[:, 0].max() * 2.5
        axes.set(xscale="log", xlim=ends)
        label_logs(axes.xaxis, ends[1] / ends[0])
    for (series, point), place in zip(marks, xy, strict=True):
        fill = series.look.colour if point.ranked else "white"
        axes.plot(*place, series.look.marker, color=series.look.colour, mfc=fill, ms=5.5, zorder=3)

    signs = np.where([scatter.higher_x_is_better, scatter.higher_y_is_better], 1, -1)
    front = np.array([point.ranked and not series.reference for series, point in marks])
    front[front] = pareto_front(xy[front] * signs)
    # From the best x to the best y, by steps that claim nothing between two methods.
    steps = xy[front][np.argsort(-signs[0] * xy[front, 0])]
    [line] = axes.plot(*steps.T, drawstyle="steps-post", color=MUTED, lw=0.8, ls="--", alpha=0.6)
    keys = [key("Pareto front (bold): no ranked method scores better on both", linestyle="--")]
    figure.legend(handles=keys + unranked_key(scatter.series), loc="outside lower left", ncols=2)

    names = [
        axes.annotate(
            wrapped(series.name, 28), place, (0, 0), textcoords="offset points", size=7,
            ha="center", va="center", in_layout=False, zorder=4,
            color=INK if bold else MUTED, weight="bold" if bold else "normal",
        )
        for (series, _), place, bold in zip(marks, xy, front, strict=True)
    ]  # fmt: skip
    # Names are placed by their size on paper, so the axes must have their last size first.
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    _place_names(axes, names, line.get_path().vertices, 72 / figure.dpi)


def _place_names(
    axes: Axes, names: Sequence[Annotation], front: Any, points_per_pixel: float
) -> None:
    """Moves each name to the nearest free place, and joins it to its point if that is far.

    Args:
        front: Shape (m, 2). The corners of the Pareto front's line, which names keep clear of.
    """
    anchors = axes.transData.transform([name.xy for name in names]) * points_per_pixel
    halves = np.array([name.get_window_extent().size for name in names]) * points_per_pixel / 2 + 1
    low, high = axes.bbox.get_points() * points_per_pixel
    directions = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_GAPS), 1))
    gaps = np.repeat(_GAPS, len(_ANGLES))
    slant = 3 * np.abs(np.prod(directions, axis=1))
    # The boxes to keep clear of, by centre and half size: the markers, and then the names.
    centres = np.vstack([anchors, np.full_like(anchors, np.inf)])
    sizes = np.vstack([np.full_like(anchors, _RADIUS), halves])
    ends = anchors.copy()
    corners = axes.transData.transform(front) * points_per_pixel
    steps, half_steps = (corners[1:] + corners[:-1]) / 2, np.abs(np.diff(corners, axis=0)) / 2
    # Later rounds let a name leave a place that it took before its neighbours had theirs.
    for i in list(range(len(names))) * 3:
        centres[len(names) + i], ends[i] = np.inf, anchors[i]
        tips = anchors[i] + gaps[:, None] * directions
        tried = tips + halves[i] * np.clip(2 * directions, -1, 1)
        across, up = (depth.clip(0) for depth in _depths(tried, centres, halves[i] + sizes))
        outside = (low + halves[i] - tried).clip(0) + (tried + halves[i] - high).clip(0)
        cost = 5 * (across * up).sum(axis=1) + 50 * outside.sum(axis=1) + gaps + slant
        cost += 10 * (np.minimum(*_depths(tried, steps, halves[i] + half_steps)) > 0).any(axis=1)
        own_line = np.linspace(anchors[i] + _GAPS[0] * directions, tips, 8)
        other_lines = np.linspace(anchors, ends, 8).reshape(-1, 2)
        # Crossings only add to the cost, so most places need not be checked for them.
        least, best = np.inf, 0
        for some in np.split(np.argsort(cost, kind="stable"), len(_GAPS)):
            if cost[some[0]] >= least:
                break
            crosses = (np.minimum(*_depths(own_line[:, some], centres, sizes)) > 0).sum(axis=(0, 2))
            covers = (np.minimum(*_depths(tried[some], other_lines, halves[i])) > 0).sum(axis=1)
            if (whole := cost[some] + 8 * (crosses + covers)).min() < least:
                least, best = whole.min(), some[whole.argmin()]
        centres[len(names) + i], ends[i] = tried[best], tips[best]
    to_data = axes.transData.inverted()
    for name, anchor, centre, end in zip(names, anchors, centres[len(names) :], ends, strict=True):
        name.xyann = tuple(centre - anchor)
        if np.hypot(*(end - anchor)) > _GAPS[0] + 1:
            line = to_data.transform(np.array([anchor, end]) / points_per_pixel)
            axes.plot(*line.T, color=MUTED, linewidth=0.4, scalex=False, scaley=False)


def _depths(points: FloatArray, centres: FloatArray, halves: FloatArray) -> list[FloatArray]:
    """For x and for y, shape (..., boxes): how far inside each box each point lies."""
    return [halves[..., a] - np.abs(points[..., a, None] - centres[:, a]) for a in range(2)]
