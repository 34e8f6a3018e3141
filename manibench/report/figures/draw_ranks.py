"""Draws a leaderboard's mean ranks."""

from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from manibench.report.figures.draw_axes import key
from manibench.report.figures.draw_style import FRAME, INK, MUTED, wrapped
from manibench.report.figures.plots import Ranks

_CLOSE, _AHEAD = "#dcf2e7", "#fdf0d3"


def draw_ranks(figure: Figure, ranks: Ranks) -> None:
    """A row for each method, shaded if a test did not put it behind the first."""
    names = [wrapped(name, 40) for name, _, _ in ranks.methods]
    lines = 1 + max(name.count("\n") for name in names)
    figure.set_size_inches(6.2, 0.9 + len(names) * (0.06 + 0.13 * lines))
    last = max(len(names), *(rank for _, _, rank in ranks.methods), 2)
    axes = figure.add_subplot(xlabel="mean rank (1 is best)", ylim=(len(names) - 0.5, -0.5))
    axes.set_xlim(1 - 0.03 * (last - 1), last + 0.1 * (last - 1))
    ticks = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(1, last)
    axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0, labelcolor=INK)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.grid(axis="x")
    shades = dict.fromkeys(ranks.not_separated, _CLOSE) | dict.fromkeys(ranks.ahead, _AHEAD)
    for row, (name, look, rank) in enumerate(ranks.methods):
        if row and name in shades:
            axes.axhspan(row - 0.5, row + 0.5, color=shades[name], linewidth=0, zorder=0)
        fill = "white" if row and name in ranks.untested else look.colour
        axes.plot([1, rank], [row, row], color=FRAME, linewidth=0.8)
        axes.plot(rank, row, look.marker, color=look.colour, markerfacecolor=fill, markersize=6)
        axes.annotate(
            f"{rank:.2f}", (rank, row), (7, 0), textcoords="offset points", va="center", color=MUTED
        )
    others = {name for name, _, _ in ranks.methods[1:]}
    keys = {
        Patch(color=_AHEAD, label="ahead of the first in a test"): ranks.ahead,
        Patch(color=_CLOSE, label="not separated from the first"): ranks.not_separated,
        key("not tested against the first", marker="o", markerfacecolor="white"): ranks.untested,
    }
    if used := [entry for entry, methods in keys.items() if others.intersection(methods)]:
        figure.legend(handles=used, loc="outside lower left", ncols=3)
