"""Unwrap a whole atlas, and map points into the picture and back."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from manibench.data import FloatArray, IntArray
from manibench.numerics.graph import distinct_rows, group_by_label
from manibench.numerics.layout import side_by_side
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.search import NeighborSearch
from manibench_atlas.unwrap.distortion import tearing
from manibench_atlas.unwrap.links import link_points
from manibench_atlas.unwrap.sheet import Sheet, flatten
from manibench_atlas.unwrap.shortcuts import cut_shortcuts


@dataclass(frozen=True, eq=False)
class Picture:
    """Anchor points with their places, and the linear map of each one's patch.

    Attributes:
        anchors: Shape (n, D).
        positions: Shape (n, d).
        home: Shape (n,). Each anchor's patch.
        frames: Shape (m, d + 1, D). Each patch's centre and axes in the data.
        axes: Shape (m, d, d). Each patch's axes in the picture.
    """

    anchors: FloatArray
    positions: FloatArray
    home: IntArray
    frames: FloatArray
    axes: FloatArray

    def place(self, X: FloatArray) -> FloatArray:
        """Each point's nearest anchor's place, plus its offset within that anchor's patch."""
        nearest = nearest_neighbors(self.anchors, 1, X)[0][:, 0]
        placed, offsets = self.positions[nearest], X - self.anchors[nearest]
        for patch, rows in enumerate(group_by_label(self.home[nearest])):
            placed[rows] += offsets[rows] @ self.frames[patch, 1:].T @ self.axes[patch]
        return placed

    def lift(self, Y: FloatArray) -> FloatArray:
        """The points on the patches that lie at `Y` in the picture."""
        nearest = nearest_neighbors(self.positions, 1, Y)[0][:, 0]
        lifted, offsets = self.anchors[nearest], Y - self.positions[nearest]
        inverses = np.linalg.pinv(self.axes)
        for patch, rows in enumerate(group_by_label(self.home[nearest])):
            centre, basis = self.frames[patch, 0], self.frames[patch, 1:]
            local = (lifted[rows] - centre) @ basis.T + offsets[rows] @ inverses[patch]
            lifted[rows] = centre + local @ basis
        return lifted


def unwrap_atlas(
    X: FloatArray, labels: IntArray, dim: int, k: int, mode: str, search: NeighborSearch
) -> tuple[Picture, FloatArray, dict[str, float | str]]:
    """The picture, the place of each row of `X` in it, and diagnostics.

    Twins count once. Strays and near twins are placed afterwards, as new points are.
    """
    distinct, inverse = distinct_rows(X)
    labels = labels[np.unique(inverse, return_index=True)[1]]
    linked, kept = link_points(distinct, k, search)
    # Sorted by chart, neighbours are close in memory too.
    order = np.argsort(labels[kept], kind="stable")
    linked, kept = linked[order][:, order], kept[order]
    anchors, labels = distinct[kept], labels[kept]
    graph = cut_shortcuts(anchors, linked, dim)
    unit = float(np.sqrt(np.mean(graph.data**2)))
    parts = group_by_label(connected_components(graph, directed=False)[1])
    sheets = [
        flatten(anchors[part] / unit, graph[part][:, part] / unit, labels[part], dim, mode)
        for part in parts
    ]
    picture = _assemble(anchors, parts, sheets, unit)

    embedding = np.empty((len(distinct), dim))
    embedding[kept] = picture.positions
    if len(aside := np.setdiff1d(np.arange(len(distinct)), kept)):
        embedding[aside] = picture.place(distinct[aside])
    sizes = [len(part) for part in parts]
    distortion = np.average(
        [
            sheet.distortion + tearing(linked[part][:, part], graph[part][:, part], sheet.positions)
            for sheet, part in zip(sheets, parts, strict=True)
        ],
        weights=sizes,
    )
    diagnostics: dict[str, float | str] = {
        "unwrap_distortion": float(distortion),
        "unwrapped_by": sheets[int(np.argmax(sizes))].method,
        "patches": f"{len(picture.axes)} pieces of charts",
    }
    if cuts := (linked.nnz - graph.nnz) // 2:
        diagnostics["short_circuits"] = f"{cuts} cut"
    if len(parts) > 1:
        diagnostics["components"] = f"{len(parts)}, unwrapped apart"
    return picture, embedding[inverse], diagnostics


def _assemble(
    anchors: FloatArray, parts: list[IntArray], sheets: list[Sheet], unit: float
) -> Picture:
    """Set the sheets side by side, in the data's units."""
    pictures = [sheet.positions * unit for sheet in sheets]
    if len(parts) > 1:
        shifts = side_by_side(pictures, np.array([anchors[part].mean(axis=0) for part in parts]))
        pictures = [picture + shift for picture, shift in zip(pictures, shifts, strict=True)]
    before = np.cumsum([0, *(len(sheet.patches) for sheet in sheets[:-1])])
    homes = [sheet.patches.home + count for sheet, count in zip(sheets, before, strict=True)]
    frames = np.concatenate([sheet.patches.frames for sheet in sheets])
    frames[:, 0] *= unit
    rows = np.argsort(np.concatenate(parts))
    axes = np.concatenate([sheet.placement[:, 1:] for sheet in sheets])
    return Picture(
        anchors, np.concatenate(pictures)[rows], np.concatenate(homes)[rows], frames, axes
    )
