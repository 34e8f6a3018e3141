"""Draws point clouds side by side.

The points are stamped into one paletted image. That is many times faster than a scatter plot for
each panel, and keeps the PDF small whatever the number of points.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from manibench.data import FloatArray, IntArray
from manibench.report.figures.draw_style import DPI, MUTED, shortened, titled_figure
from manibench.report.figures.plots import Gallery, Panel

Pixels = NDArray[np.uint8]

_TITLE = 60
_MARGIN = 14
_LINE = 21
_LEVELS = 12
_SIDES = {1: 480, 2: 440, 3: 360, 4: 290, 5: 220, 6: 210}
# The radii at which a disc of pixels looks round.
_RADII = np.array([1.5, 2.3, 3.2, 4.5])
_MOST_CLASSES = 40
_MOST_NAMED = 20
_THUMBNAIL = 44
_AZIMUTH, _ELEVATION = np.radians([18, 16])
_CAMERA = np.array(
    [
        [np.cos(_AZIMUTH), np.sin(_AZIMUTH), 0],
        [
            -np.sin(_AZIMUTH) * np.sin(_ELEVATION),
            np.cos(_AZIMUTH) * np.sin(_ELEVATION),
            np.cos(_ELEVATION),
        ],
        [
            np.sin(_AZIMUTH) * np.cos(_ELEVATION),
            -np.cos(_AZIMUTH) * np.cos(_ELEVATION),
            np.sin(_ELEVATION),
        ],
    ]
)
"""Rows: right, up, and towards the viewer."""


def draw_gallery(gallery: Gallery) -> Figure:
    """The panels in rows, each under its name."""
    columns = gallery.columns
    side = 720 if gallery.thumbnails else _SIDES[columns]
    rows = [gallery.panels[i : i + columns] for i in range(0, len(gallery.panels), columns)]
    heads = [_LINE * (2 + max(panel.subtitle.count("\n") for panel in row)) + 6 for row in rows]
    width, foot = max(columns * side, 640), _TITLE + sum(heads) + len(rows) * side
    legend = _lay_out_legend(gallery.legend, width)
    height = foot + max((y + _LINE for _, _, y in legend), default=0)
    figure = titled_figure(gallery.title, width / DPI, height / DPI)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    canvas = np.full((height, width, 3), 255, dtype=np.uint8)
    edges = []
    for index, panel in enumerate(gallery.panels):
        row, column = divmod(index, columns)
        left = (width - columns * side) // 2 + column * side
        top = _TITLE + sum(heads[: row + 1]) + row * side
        box = _paint(canvas[top : top + side, left : left + side], panel, gallery.classes)
        edges += list(box + np.array([left, top]))
        x, y = left + _MARGIN, top - heads[row] + 8
        canvas[y - 9, x : left + side - _MARGIN] = 222
        if panel.look:
            axes.plot(x + 6, y + 9, panel.look.marker, color=panel.look.colour, markersize=4.5)
        name = shortened(panel.title, (side - 30) // 10)
        axes.text(x + (20 if panel.look else 0), y + 16, name, size=8)
        lines = [shortened(line, (side - 6) * 2 // 15) for line in panel.subtitle.splitlines()]
        axes.text(x, y + _LINE + 3, "\n".join(lines), size=6.4, color=MUTED, va="top")
    if legend:
        colours = _colours(np.arange(len(legend)), classes=True) / 255
        for (name, x, y), colour in zip(legend, colours, strict=True):
            axes.plot(x + 6, foot + y, "o", color=colour, markersize=4.5)
            axes.text(x + 18, foot + y, name, size=7.5, va="center_baseline")
    axes.imshow(canvas, interpolation="none", extent=(0, width, height, 0), aspect="auto")
    axes.add_collection(LineCollection(edges, colors="#8a8f98", linewidths=0.4, alpha=0.5))
    return figure


def _lay_out_legend(names: Sequence[str], width: int) -> list[tuple[str, int, int]]:
    """Each name with its place. Nothing if there are too many colours to look one up."""
    if not 0 < len(names) <= _MOST_NAMED:
        return []
    names = [shortened(name, 24) for name in names]
    step = 36 + 10 * max(map(len, names))
    across = (width - _MARGIN) // step
    return [
        (name, _MARGIN + step * (i % across), 12 + _LINE * (i // across))
        for i, name in enumerate(names)
    ]


def _paint(canvas: Pixels, panel: Panel, classes: bool) -> FloatArray:
    """Paints a square panel. Returns the edges of the box around a 3-D cloud, in its pixels."""
    points, edges = panel.points.astype(np.float64), np.empty((0, 2, 2))
    order = np.arange(len(points))
    if points.shape[1] == 3:
        edges = _box_edges(points) @ _CAMERA[:2].T
        points = points @ _CAMERA.T
        order, points = np.argsort(points[:, 2]), points[:, :2]
    extent = np.vstack([points, edges.reshape(-1, 2)])
    centre = (extent.min(axis=0) + extent.max(axis=0)) / 2
    room = len(canvas) - 2 * (_MARGIN if panel.images is None else _THUMBNAIL)
    # One scale for both axes keeps the aspect.
    scale = np.array([1, -1]) * room / (np.ptp(extent, axis=0).max() or 1)
    pixels = np.rint((points - centre) * scale + len(canvas) / 2).astype(np.intp)

    radius = 0.24 * len(canvas) / np.sqrt(len(points))
    radius = _RADII[np.abs(_RADII - radius).argmin()] if panel.hollow is None else _RADII[2]
    hollow = np.zeros(len(points), dtype=bool) if panel.hollow is None else panel.hollow
    _stamp(canvas, pixels[order], _colours(panel.tones, classes)[order], hollow[order], radius)
    if panel.images is not None:
        _paste(canvas, pixels, panel.images)
    return np.asarray((edges - centre) * scale + len(canvas) / 2)


def _box_edges(points: FloatArray) -> FloatArray:
    corners = np.array(list(product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))
    return corners[[(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit]]


def _colours(tones: NDArray[Any], classes: bool) -> Pixels:
    if classes:
        found, levels = np.unique(tones, return_inverse=True)
        count = min(len(found), _MOST_CLASSES)
        palette = sns.color_palette("colorblind" if count <= 10 else "husl", count)
        palette = palette if count <= 10 else _varied(np.array(palette))
    else:
        palette = sns.color_palette("viridis", _LEVELS)
        share = (tones - tones.min()) / (np.ptp(tones) or 1)
        levels = np.minimum(share * _LEVELS, _LEVELS - 1).astype(np.intp)
    return np.asarray(np.rint(255 * np.array(palette))[levels % len(palette)], dtype=np.uint8)


def _varied(hues: FloatArray) -> FloatArray:
    """Neighbouring hues are hard to tell apart, so they get three different shades."""
    return np.asarray(hues * np.resize([1, 0.55, 0.8], len(hues))[:, None])


def _stamp(
    canvas: Pixels, pixels: IntArray, colours: Pixels, hollow: NDArray[Any], radius: float
) -> None:
    reach = np.arange(-int(radius), int(radius) + 1)
    disc = np.array([offset for offset in product(reach, reach) if np.hypot(*offset) <= radius])
    core = np.hypot(*disc.T) <= radius - 1.4
    x, y = np.moveaxis(pixels[:, None] + disc, -1, 0)
    canvas[y, x] = np.where((hollow[:, None] & core)[..., None], np.uint8(255), colours[:, None])


def _paste(canvas: Pixels, pixels: IntArray, images: Pixels) -> None:
    """Pastes each image that does not touch one before it."""
    zoom = _THUMBNAIL / max(images.shape[1:])
    rows, columns = (
        (np.arange(max(1, int(n * zoom))) / zoom).astype(int) for n in images.shape[1:]
    )
    size = np.array([len(columns), len(rows)])
    free = np.ones(len(pixels), dtype=bool)
    while free.any():
        index = free.argmax()
        x, y = pixels[index] - size // 2
        canvas[y : y + size[1], x : x + size[0]] = images[index][np.ix_(rows, columns)][..., None]
        free &= (np.abs(pixels - pixels[index]) > size + 10).any(axis=1)
