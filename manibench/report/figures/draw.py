"""Draws a plot as PDF, PNG and, for the page, WebP. Importing this module takes over a second."""

import io
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image, ImageColor

from manibench.report.figures.draw_charts import draw_chart, draw_rank_diagram
from manibench.report.figures.draw_gallery import draw_gallery
from manibench.report.figures.draw_style import DPI, INK, MUTED
from manibench.report.figures.plots import Chart, Gallery, RankDiagram

_MOST_COLOURS = 120
_GREYS = 6
_SPECK = 12
_VIVID = 30
_WHITE = 0xFFFFFFFF


def draw(content: Chart | RankDiagram | Gallery) -> dict[str, bytes]:
    """The figure's files, by extension."""
    with mpl.rc_context(_theme()), warnings.catch_warnings():
        # A name in a script that the font lacks is still complete in the page and the tables.
        warnings.filterwarnings("ignore", message=".*(missing from|does not support).*")
        if isinstance(content, Chart):
            figure = draw_chart(content)
        elif isinstance(content, RankDiagram):
            figure = draw_rank_diagram(content)
        else:
            figure = draw_gallery(content)
        # A ligature would put a second copy of the font in the PDF, and double its time.
        for text in figure.findobj(Text):
            text.set_fontfeatures(["-liga"])
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        files = {kind: io.BytesIO() for kind in ("pdf", "png", "webp")}
        figure.savefig(files["pdf"], format="pdf", metadata={"CreationDate": None})
    image = Image.frombuffer("RGBA", size, pixels)
    photographs = isinstance(content, Gallery) and content.thumbnails
    image = image.convert("RGB") if photographs else _with_palette(image)
    image.save(files["png"], "png", dpi=(DPI, DPI))
    image.save(files["webp"], "webp", lossless=True, method=2, quality=50)
    return {kind: file.getvalue() for kind, file in files.items()}


def _with_palette(image: Image.Image) -> Image.Image:
    """Keeps the colours that fill an area, and gives the smoothed edges a few tints of them.

    A general quantiser shifts the methods' colours, and spends most of the file on edges.
    """
    packed = np.asarray(image).view(np.uint32)[..., 0]
    corner = packed[1:, 1:]
    filled = (corner == packed[:-1, 1:]) & (corner == packed[1:, :-1]) & (corner != _WHITE)
    found, counts = np.unique(corner[filled], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    colours = found[order].view(np.uint8).reshape(-1, 4)[:, :3]
    # A greyish speck is the edge of a letter, but a vivid one may be the only point of its class.
    colours = colours[(counts[order] >= _SPECK) | (np.ptp(colours, axis=1) > _VIVID)][
        :_MOST_COLOURS
    ]
    greys = np.linspace([255] * 3, ImageColor.getrgb(INK), _GREYS)
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([greys, colours, colours / 2 + 128]).astype(np.uint8).tobytes())
    return image.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE)


def _theme() -> dict[Any, Any]:
    """Every setting, so that a user's matplotlibrc changes nothing."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return {
        **defaults,
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper"),
        "figure.dpi": DPI,
        "font.family": "DejaVu Sans",
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": "#c5cad1",
        "axes.formatter.useoffset": False,
        "grid.color": "#e9ebef",
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        # Users' names are text, even with two dollar signs in them.
        "text.parse_math": False,
        # Publishers refuse the default, Type 3.
        "pdf.fonttype": 42,
    }
