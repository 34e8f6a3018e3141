"""Writes the dots of scatter plots into a PDF in bulk.

matplotlib sets each dot's colour in a call of its own, which doubles the time of a figure of
embeddings. Its quick ways do not serve: a rasterised scatter blurs in print, and a `plot` for each
colour paints one class over the others.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.backends.backend_pdf import PdfFile
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle

_CIRCLE = MarkerStyle("o").get_path().transformed(MarkerStyle("o").get_transform())
# A line with round caps: its colour, its width, and its two ends.
_DOT = b"%.3f %.3f %.3f RG %.2f w %.2f %.2f m %.2f %.2f l S\n"
# In typographic points. Some viewers leave out a line of no length.
_LENGTH = 0.02


def write_dots_in_bulk(figure: Figure) -> None:
    """Have the figure's opaque, round markers of one size take the quick way into a PDF."""

    def draw(own_draw: Callable[[Any], None], renderer: Any) -> None:
        own_draw(_DotWriter(renderer) if _writes_pdf(renderer) else renderer)

    for collection in figure.findobj(PathCollection):
        if not (collection.get_rasterized() or collection.get_path_effects()):
            collection.draw = partial(draw, collection.draw)  # type: ignore[method-assign]


def _writes_pdf(renderer: Any) -> bool:
    return isinstance(getattr(renderer, "file", None), PdfFile)


class _DotWriter:
    """Stands in for the PDF renderer, and leaves to it all that is not such dots."""

    def __init__(self, renderer: Any) -> None:
        self._pdf = renderer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pdf, name)

    def draw_path_collection(self, gc: Any, *arguments: Any, **options: Any) -> None:
        master, paths, sizes, offsets, to_page, faces, edges, widths, dashes = arguments[:9]
        stroked = len(edges) > 0 and np.any(widths)
        colours = [np.asarray(c) for c in ([edges, faces] if stroked else [faces])]
        if not (
            len(paths) == len(sizes) == len(widths) == 1
            and np.array_equal(paths[0].vertices, _CIRCLE.vertices)
            and np.array_equal(master.get_matrix(), np.eye(3))
            and all(len(c) in (1, len(offsets)) and (c[:, 3] == 1).all() for c in colours)
            and not (gc.get_hatch() or any(pattern for _, pattern in dashes))
        ):
            self._pdf.draw_path_collection(gc, *arguments, **options)
            return
        centres = np.ma.filled(to_page.transform(np.ma.filled(offsets, np.nan)), np.nan)
        # An edge is a wider dot under the face.
        diameters = sizes[0][0, 0] + np.array([widths[0], -widths[0]] if stroked else [0])
        dots = np.empty((len(centres), len(colours), 8))
        for layer, colour in enumerate(colours):
            dots[:, layer, :3] = colour[:, :3]
        dots[..., 3], dots[..., 4:] = diameters, np.tile(centres, 2)[:, None]
        dots[..., 6] += _LENGTH
        dots = dots[np.isfinite(dots).all(axis=2) & (dots[..., 3] > 0)]
        # This sets the clip, and ends any transparency.
        gc.set_alpha(1)
        self._pdf.check_gc(gc, (0, 0, 0, 1))
        self._pdf.file.write(b"q 1 J [] 0 d\n%sQ\n" % (_DOT * len(dots) % tuple(dots.flat)))
