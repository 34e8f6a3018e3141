"""Flatten one connected component, and choose between the ways to do it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray, IntArray
from manibench_atlas.unwrap.distortion import folding, looseness, strain
from manibench_atlas.unwrap.objective import relax, relax_from_data
from manibench_atlas.unwrap.orientation import face_on, orient
from manibench_atlas.unwrap.patches import Patches, split_charts
from manibench_atlas.unwrap.rigid import align_rigidly, rigid_placement
from manibench_atlas.unwrap.start import geodesic_start

MODES = ("auto", "rigid", "objective", "published")

_FLAT_STRAIN = 0.002
_NOISE_STRAIN = 0.3
_SOME_FOLDING = 0.03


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


def flatten(X: FloatArray, graph: csr_array, labels: IntArray, dim: int, mode: str) -> Sheet:
    """Lay the charts flat. The objective's balance takes the graph's edges to be about 1 long."""
    patches = orient(split_charts(X, graph, labels, dim))

    def sheet(placement: FloatArray, method: str) -> Sheet:
        placement = _standardised(patches, placement, rescale=method != "rigid")
        positions = patches.positions(placement)
        judged = strain(patches, positions), folding(graph, positions)
        return Sheet(patches, placement, positions, method, *judged)

    if len(patches) == 1:
        return sheet(np.eye(dim + 1, dim, -1)[None], "rigid")
    if mode == "published":
        return sheet(relax_from_data(patches), mode)

    geodesic = geodesic_start(graph, dim + 1)
    start = face_on(patches, geodesic)

    def relaxed() -> Sheet:
        return sheet(relax(patches, rigid_placement(patches, start, mirror=True)), "objective")

    def is_curved(rigid: Sheet) -> bool:
        return rigid.strain > _FLAT_STRAIN + _NOISE_STRAIN * looseness(patches, X)

    if mode == "objective":
        return relaxed()
    rigid = sheet(align_rigidly(patches, start, mirror=False), "rigid")
    if rigid.distortion > _FLAT_STRAIN:
        # Data that is no orientable surface does better when its patches may turn over.
        mirrored = sheet(align_rigidly(patches, geodesic[:, :dim], mirror=True), "rigid")
        rigid = min(rigid, mirrored, key=lambda option: option.distortion)
    # The objective stretches. On a curved surface that is needed, so it only has to fold no more.
    allowed = rigid.folding + (_SOME_FOLDING if is_curved(rigid) else -_SOME_FOLDING)
    if mode == "auto" and allowed > 0 and (stretched := relaxed()).folding < allowed:
        return stretched
    return rigid


def _standardised(patches: Patches, placement: FloatArray, *, rescale: bool) -> FloatArray:
    """Centred and on its principal axes. With `rescale`, back at the size of the patches."""
    placement = placement.copy()
    placement[:, 0] -= patches.positions(placement).mean(axis=0)
    positions = patches.positions(placement)
    placement = placement @ np.linalg.eigh(positions.T @ positions)[1][:, ::-1]
    positions = patches.positions(placement)
    placement *= np.copysign(1, (positions**3).sum(axis=0))
    if rescale:
        spans = patches.moments(positions)[:, 1:]
        placement *= np.sum(patches.local**2) / np.linalg.svdvals(spans).sum()
    return placement
