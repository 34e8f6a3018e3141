"""Draws the curves that `rnx_auc` and `shepard` return."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from manibench import Data, Output
from manibench.data import FloatArray

_DASHES = ("-", "--", ":", "-.")
_CURVES_PER_DASH = 8
_MOST_COLUMNS = 6
# In all the panels together. More would only make the files large.
_MOST_PAIRS = 12_000


def rnx_curves(figure: Figure, data: Data, outputs: Mapping[str, Output]) -> None:
    """R_NX against the size of the neighbourhood, with each curve's area in the legend.

    Example:
        >>> import numpy as np
        >>> from matplotlib.figure import Figure
        >>> from manibench import Data, Output, Score
        >>> from manibench_quality.figures import rnx_curves
        >>> score = Score(0.6, curve=np.array([[1, 0.5], [2, 0.8]]))
        >>> figure = Figure(layout="constrained")
        >>> rnx_curves(figure, Data(np.eye(4)), {"pca": Output(scores={"rnx_auc": score})})
        >>> figure.legends[0].get_texts()[0].get_text()
        '0.600  pca'
    """
    axes = figure.add_subplot(xscale="log", xlabel="neighbourhood size K", ylabel="R_NX(K)")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params(which="minor", labelbottom=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid()
    lines, names = [], []
    for place, name, value, curve in _curves(outputs, "rnx_auc"):
        dashes = _DASHES[place // _CURVES_PER_DASH % len(_DASHES)]
        lines += axes.plot(*curve.T, color=f"C{place}", ls=dashes, lw=1.2, zorder=99 - place / 99)
        names.append(textwrap.fill(f"{value:.3f}  {name}", 36))
    axes.set(xmargin=0, ylim=(min(0, axes.dataLim.y0), 1.02))
    legend = figure.legend(
        lines, names, loc="outside right upper", title="rnx_auc", alignment="left", labelspacing=0.3
    )
    width, height = np.divide(legend.get_window_extent().size, figure.dpi)
    figure.set_size_inches(max(6.2, 4.6 + width), max(3.4, height + 0.2))


def shepard_diagrams(figure: Figure, data: Data, outputs: Mapping[str, Output]) -> None:
    """For each method, pairs' distances in the embedding against their distances in the data.

    Example:
        >>> import numpy as np
        >>> from matplotlib.figure import Figure
        >>> from manibench import Data, Output, Score
        >>> from manibench_quality.figures import shepard_diagrams
        >>> figure, score = Figure(), Score(1.0, curve=np.array([[0.5, 0.4], [1, 1]]))
        >>> shepard_diagrams(figure, Data(np.eye(4)), {"pca": Output(scores={"shepard": score})})
        >>> figure.axes[0].get_title().splitlines()
        ['pca', 'shepard 1.000']
    """
    curves = _curves(outputs, "shepard")
    rows = -(-len(curves) // (4 if len(curves) <= 12 else _MOST_COLUMNS))
    columns = -(-len(curves) // rows)
    side = min(2.8, 7.2 / columns)
    figure.set_size_inches(max(4, columns * side + 0.4), rows * (side + 0.3) + 0.3)
    for panel, (place, name, value, pairs) in enumerate(curves):
        axes = figure.add_subplot(rows, columns, panel + 1, aspect="equal")
        axes.set_title(f"{textwrap.fill(name, int(15 * side))}\nshepard {value:.3f}", size=7)
        # The same pairs in every panel.
        shown = np.random.default_rng(0).permutation(len(pairs))[: _MOST_PAIRS // len(curves)]
        axes.plot(*pairs[shown].T, "o", color=f"C{place}", markersize=1.6, mew=0, alpha=0.5)
        axes.set(xlim=(0, 1.03), ylim=(0, 1.03))
        axes.set_xticks([0, 1] if panel + columns >= len(curves) else [])
        axes.set_yticks([0, 1] if panel % columns == 0 else [])
    figure.supxlabel("distance in the data", size=8)
    figure.supylabel("distance in the embedding", size=8)


def _curves(outputs: Mapping[str, Output], metric: str) -> list[tuple[int, str, float, FloatArray]]:
    """Each method's place in the colour cycle, its name, its score and the score's curve."""
    scores = [(name, output.scores[metric]) for name, output in outputs.items()]
    curves = [
        (i, name, s.value, s.curve) for i, (name, s) in enumerate(scores) if s.curve is not None
    ]
    if not curves:
        raise ValueError(f"No run has a stored curve for {metric}. Run the command again.")
    return curves
