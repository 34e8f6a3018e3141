"""Flatten one connected component, and choose between the ways to do it without labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray, IntArray
from manibench_atlas.charts import Chart
from manibench_atlas.unwrap.distortion import Sample, folding, strain
from manibench_atlas.unwrap.objective import relax, relax_from_data
from manibench_atlas.unwrap.orientation import face_on, orient
from manibench_atlas.unwrap.patches import (
    Patches,
    split_charts,
    subdivide,
    whole_chart,
    with_chart_axes,
)
from manibench_atlas.unwrap.rigid import align_rigidly, rigid_placement
from manibench_atlas.unwrap.spreading import spread
from manibench_atlas.unwrap.start import evenly_spaced, geodesic_start

MODES = ("auto", "rigid", "objective", "spread", "published")

_FLAT = 0.002
_NOTICEABLE = 0.03
_STRAIN_FROM_NOISE = 0.3
_FEW_INTRUDERS = 0.005
_LOOSE = 0.15
_CELLS = 700
_PICTURE_DIM = 3


@dataclass(frozen=True, eq=False)
class Sheet:
    """Patches, laid flat.

    Attributes:
        placement: Shape (m, d + 1, d).
        positions: Shape (n, d).
        method: The mode that gave it.
    """

    patches: Patches
    placement: FloatArray
    positions: FloatArray
    method: str
    strain: float
    folding: float

    @property
    def distortion(self) -> float:
        return self.strain + self.folding


def flatten(
    X: FloatArray, graph: csr_array, labels: IntArray, charts: Sequence[Chart], dim: int, mode: str
) -> Sheet:
    """Lay the charts flat. The objective's balance takes the graph's edges to be about 1 long."""
    unmoved = np.eye(dim + 1, dim, -1)[None]
    if len(charts) == 1:
        return _sheet(whole_chart(X, charts[0], dim), graph, unmoved, "rigid")
    patches = split_charts(X, graph, labels, dim)
    if len(patches) == 1:
        return _sheet(with_chart_axes(X, patches, labels, charts), graph, unmoved, "rigid")

    def spread_out() -> Sheet:
        own = with_chart_axes(X, patches, labels, charts)
        return _sheet(own, graph, spread(own, graph), "spread")

    if mode == "published":
        return _sheet(patches, graph, relax_from_data(patches), mode)
    if mode == "spread":
        return spread_out()
    geodesic = geodesic_start(graph, dim + 1)
    joined = _join(graph, patches, geodesic, mode)
    if mode == "auto":
        # Spreading gives up true distances, so it must clearly remove false neighbours.
        sample = Sample.of(X)
        allowed = sample.intrusion(joined.positions) - _FEW_INTRUDERS
        if allowed > 0 and sample.intrusion((apart := spread_out()).positions) < allowed:
            return apart
    if dim > _PICTURE_DIM or joined.distortion < _NOTICEABLE or patches.looseness < _LOOSE:
        return joined
    # Charts that suit classifying images are too coarse to follow their surface.
    cells = split_charts(X, graph, subdivide(graph, labels, evenly_spaced(len(X), _CELLS)), dim)
    fine = _join(graph, cells, geodesic, joined.method)
    return fine if fine.folding < joined.folding + _NOTICEABLE else joined


def _join(graph: csr_array, patches: Patches, geodesic: FloatArray, mode: str) -> Sheet:
    """The sheet in which every overlap holds: the rigid one, or the objective's."""
    patches = orient(patches)
    start = face_on(patches, geodesic)

    def aligned(positions: FloatArray, *, mirror: bool) -> Sheet:
        return _sheet(patches, graph, align_rigidly(patches, positions, mirror=mirror), "rigid")

    def relaxed() -> Sheet:
        # Not from the rigid result, which crumples a tall peak in ways that the objective keeps.
        placement = relax(patches, rigid_placement(patches, start, mirror=True))
        return _sheet(patches, graph, placement, "objective")

    if mode == "objective":
        return relaxed()
    rigid = aligned(start, mirror=False)
    if rigid.distortion > _FLAT:
        # Data that is no orientable surface does better when its patches may turn over.
        rigid = min(rigid, aligned(geodesic[:, :-1], mirror=True), key=lambda s: s.distortion)
    # A curved surface must stretch, so there the objective wins a tie. Elsewhere it must fold less.
    curved = rigid.strain > _FLAT + _STRAIN_FROM_NOISE * patches.looseness
    allowed = rigid.folding + (_NOTICEABLE if curved else -_NOTICEABLE)
    if mode == "auto" and allowed > 0 and (stretched := relaxed()).folding < allowed:
        return stretched
    return rigid


def _sheet(patches: Patches, graph: csr_array, placement: FloatArray, method: str) -> Sheet:
    """Centre the placement, turn it to its principal axes, restore its scale, and judge it."""

    def place(placement: FloatArray) -> FloatArray:
        # Spreading tears overlaps, and the mean of a point's places would lie in the gap.
        if method == "spread":
            return np.asarray(patches.home_design @ placement.reshape(-1, patches.dim))
        return patches.positions(placement)

    placement = placement.copy()
    placement[:, 0] -= place(placement).mean(axis=0)
    positions = place(placement)
    turn = np.linalg.eigh(positions.T @ positions)[1][:, ::-1]
    turn *= np.copysign(1, ((positions @ turn) ** 3).sum(axis=0))
    if method in ("objective", "published"):
        turn *= (
            np.sum(patches.local**2) / np.linalg.svdvals(patches.moments(positions)[:, 1:]).sum()
        )
    positions = positions @ turn
    judged = strain(patches, positions), folding(graph, positions)
    return Sheet(patches, placement @ turn, positions, method, *judged)
