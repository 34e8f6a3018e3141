"""Draws point clouds side by side.

The panels are placed in inches, on one pair of axes. A layout engine, or axes for each panel, would
take longer than drawing them.
"""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from manibench.data import FloatArray
from manibench.report.figures.draw_axes import add_legend, key
from manibench.report.figures.draw_style import CLASS_COLOURS, FRAME, MUTED, letters_in, wrapped
from manibench.report.figures.plots import Gallery, Panel

# In inches. A panel's side goes by the number of columns.
_SIDES = {1: 3.0, 2: 2.7, 3: 2.2, 4: 1.8, 5: 1.45, 6: 1.3}
_IMAGES_SIDE = 4.2
_GAP = 0.08
_LINE = 0.125
_BAR = 0.55
# As a share of the panel's side.
_THUMBNAIL = 0.065


def draw_gallery(figure: Figure, gallery: Gallery) -> None:
    """The panels in even rows, each under its name, and then the key to the colours."""
    count = len(gallery.panels)
    most = 2 if gallery.images is not None else 4 if count <= 12 else 6
    columns = -(-count // -(-count // most))
    side = _SIDES[columns] if gallery.images is None else _IMAGES_SIDE
    rows = [gallery.panels[start : start + columns] for start in range(0, count, columns)]
    heads = [
        _GAP + _LINE * max(sum(map(len, _heading(panel, side))) for panel in row) for row in rows
    ]
    width = max(columns * (side + _GAP) + _GAP, 4)
    height = sum(heads) + len(rows) * (side + _GAP) + (0 if gallery.classes else _BAR)
    figure.set_layout_engine(None)
    figure.set_size_inches(width, height)
    colours = _name_classes(figure, gallery) if gallery.classes else _add_bar(figure, gallery)
    sheet = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    sheet.set_axis_off()
    top = height
    for row, head in zip(rows, heads, strict=True):
        for column, panel in enumerate(row):
            left = _GAP + column * (side + _GAP)
            _write_heading(figure, panel, left, top - _GAP / 2, side)
            box = Bbox.from_bounds(left, top - head - side, side, side)
            _draw_panel(sheet, box, panel.points, colours, gallery.images)
        top -= head + side + _GAP


def _heading(panel: Panel, side: float) -> tuple[list[str], list[str]]:
    """The lines of the title, and those of the subtitle."""
    subtitle = [wrapped(line, letters_in(side, 6.2)) for line in panel.subtitle.splitlines()]
    title = wrapped(panel.title, letters_in(side - 0.1, 7.5))
    return title.splitlines(), "\n".join(subtitle).splitlines()


def _write_heading(figure: Figure, panel: Panel, left: float, top: float, side: float) -> None:
    title, subtitle = _heading(panel, side)
    width, height = figure.get_size_inches()
    if panel.look:
        x, y = (left + 0.04) / width, (top - 0.055) / height
        figure.add_artist(Line2D([x], [y], color=panel.look.colour, marker=panel.look.marker, ms=4))
    indent, below = 0.12 if panel.look else 0, top - _LINE * len(title) - 0.01
    figure.text((left + indent) / width, top / height, "\n".join(title), size=7.5, va="top")
    figure.text(left / width, below / height, "\n".join(subtitle), size=6.2, va="top", color=MUTED)


def _draw_panel(
    sheet: Axes,
    box: Bbox,
    points: FloatArray,
    colours: FloatArray,
    images: NDArray[np.uint8] | None,
) -> None:
    points = _in_unit_box(points if images is None else points[:, :2])
    diameter = np.clip(36 * box.width / np.sqrt(len(points)), 1.4, 4.5)
    style: dict[str, Any] = {"c": colours, "s": diameter**2, "linewidths": 0}
    sheet.add_artist(
        Rectangle((box.x0, box.y0), box.width, box.height, fc="none", ec=FRAME, lw=0.8)
    )
    if points.shape[1] == 3:
        figure: Any = sheet.figure
        place = box.transformed(sheet.transLimits).bounds
        space = figure.add_axes(place, projection="3d", elev=16, azim=-72, facecolor="none")
        space.scatter(*points.T, depthshade=False, **style)
        halves = np.maximum(np.abs(points).max(axis=0), 0.05)
        x, y, z = np.column_stack([-halves, halves])
        space.set(xticks=[], yticks=[], zticks=[], xlim=x, ylim=y, zlim=z)
        space.set_box_aspect(halves, zoom=0.95)
        for axis in (space.xaxis, space.yaxis, space.zaxis):
            axis.line.set_linewidth(0.4)
        return
    inches = box.width / (1.08 if images is None else 1.08 + _THUMBNAIL)
    points = inches * points + box.get_points().mean(axis=0)
    sheet.scatter(*points.T, **style)
    if images is not None:
        _draw_images(sheet, points, images, inches * _THUMBNAIL)


def _in_unit_box(points: FloatArray) -> FloatArray:
    """At least two coordinates, centred, and scaled alike so that the longest side is 1."""
    points = np.pad(points.astype(np.float64), [(0, 0), (0, max(0, 2 - points.shape[1]))])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return np.asarray((points - centre) / (np.ptp(points, axis=0).max() or 1))


def _draw_images(axes: Axes, points: FloatArray, images: NDArray[np.uint8], side: float) -> None:
    """Draws each image that does not touch one before it."""
    size = side * np.array(images.shape[:0:-1]) / max(images.shape[1:])
    free = np.ones(len(points), dtype=bool)
    while free.any():
        index = free.argmax()
        (left, bottom), (right, top) = points[index] - size / 2, points[index] + size / 2
        axes.imshow(
            images[index], "gray", vmin=0, vmax=255, extent=(left, right, bottom, top),
            interpolation="none", zorder=2,
        )  # fmt: skip
        free &= (np.abs(points - points[index]) > 1.25 * size).any(axis=1)


def _name_classes(figure: Figure, gallery: Gallery) -> FloatArray:
    """Names the classes below the figure. Returns each point's colour."""
    present = np.unique(gallery.values)
    colours = to_rgba_array(CLASS_COLOURS)[np.arange(len(gallery.classes)) % len(CLASS_COLOURS)]
    title, room = gallery.colour_label, letters_in(figure.get_figwidth() - 0.2, 7.5)
    if len(gallery.classes) > len(CLASS_COLOURS):
        title += f" ({len(gallery.classes):,} in all, so colours repeat)"
    if len(present) > 2 * len(CLASS_COLOURS):
        present = present[:0]
    names = [wrapped(gallery.classes[code], room - 5) for code in present]
    keys = [key(n, marker="o", color=c) for n, c in zip(names, colours[present], strict=True)]
    add_legend(
        figure, keys, title=title,
        loc="upper left", bbox_to_anchor=(0, 0), borderaxespad=0.2, alignment="left", fontsize=7.5,
        ncols=max(1, room // (6 + max(map(len, names), default=0))),
        handlelength=1, handletextpad=0.3, columnspacing=1.2,
    )  # fmt: skip
    return np.asarray(colours[gallery.values])


def _add_bar(figure: Figure, gallery: Gallery) -> FloatArray:
    """Draws a colour bar at the foot of the figure. Returns each point's colour."""
    width, height = figure.get_size_inches()
    values = np.ma.masked_invalid(gallery.values)
    scale = ScalarMappable(Normalize(), mpl.colormaps["viridis"].with_extremes(bad=MUTED))
    scale.set_array(values)
    axes = figure.add_axes((0.25 / width, (_BAR - 0.12) / height, 2.6 / width, 0.09 / height))
    figure.colorbar(scale, axes, orientation="horizontal", label=wrapped(gallery.colour_label, 200))
    return np.asarray(scale.to_rgba(values))
