"""Chooses which runs fit in the page."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from manibench.outputs import EMBEDDING
from manibench.report.arrays import arrays_of, preview_of
from manibench.report.explorer.blocks import points_block, run_block, shown_points
from manibench.report.explorer.views import View
from manibench.store import Arrays

_OPEN_PANELS = 6
# A block's element, and its line in the index.
_BLOCK_BYTES = 200


def contents(views: Sequence[View], room: int) -> tuple[list[dict[str, Any]], list[str]]:
    """An index of the views, and the blocks of JSON that it names by position.

    A view in the index has `runs`, and `leftOut`: the names of the other runs, by reason.
    """
    index: list[dict[str, Any]] = [
        {"dataset": view.dataset, "setting": view.setting, "metric": view.metric}
        | {"open": _OPEN_PANELS, "runs": [], "leftOut": {}}
        for view in views
    ]
    blocks: list[str] = []
    points: dict[str, int] = {}
    previews: dict[str, Arrays] = {}
    for place, rank in _by_priority(views):
        view, listed = views[place], index[place]
        pane, data = view.panes[rank], view.panes[0].record.dataset
        if data.preview not in previews:
            found = preview_of(view.panes[0].record, view.stores)
            previews[data.preview] = shown_points(found, data.n_samples)
        preview = previews[data.preview]
        reason = ""
        if pane.record.dataset.checksum != data.checksum:
            reason = "otherPoints"
        elif "size" in listed["leftOut"]:
            reason = "size"
        else:
            arrays = arrays_of(pane.record, view.stores)
            if EMBEDDING not in arrays:
                continue
            new = [] if data.preview in points else [points_block(preview, data.n_samples)]
            new.append(run_block(pane, arrays, preview["shown"]))
            if (size := sum(len(block) + _BLOCK_BYTES for block in new)) > room:
                reason = "size"
            else:
                room -= size
                listed["points"] = points.setdefault(data.preview, len(blocks))
                blocks += new
                run = {"name": pane.name, "colour": pane.colour, "block": len(blocks) - 1}
                listed["runs"].append(run)
        if reason:
            listed["leftOut"].setdefault(reason, []).append(pane.name)
    return [listed for listed in index if listed["runs"] or listed["leftOut"]], blocks


def _by_priority(views: Sequence[View]) -> list[tuple[int, int]]:
    """Each run's view and rank. Every data set gets its best few before any gets more."""
    seen: Counter[str] = Counter()
    turns = []
    for place, view in enumerate(views):
        turns += [
            (rank >= _OPEN_PANELS, seen[view.dataset], rank, place)
            for rank in range(len(view.panes))
        ]
        seen[view.dataset] += 1
    return [(place, rank) for *_, rank, place in sorted(turns)]
