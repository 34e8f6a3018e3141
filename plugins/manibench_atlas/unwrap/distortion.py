"""How far a picture is from a faithful flattening, judged without labels or true coordinates."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from manibench.data import FloatArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench_atlas.unwrap.patches import Patches
from manibench_atlas.unwrap.rigid import misfit
from manibench_atlas.unwrap.start import spread

_JUDGED_POINTS = 1000
_NEIGHBORS = 7


def strain(patches: Patches, positions: FloatArray) -> float:
    """The share of the patches' variance that is lost to stretching: 0 for an isometry."""
    return misfit(patches, positions, mirror=True)[0] / float(np.sum(patches.local**2))


def looseness(patches: Patches, X: FloatArray) -> float:
    """The patches' residual as a share of their variance: what noise and bending leave over."""
    squares = np.einsum("ij,ij->i", X - X[0], X - X[0])
    centres = patches.frames[:, 0] - X[0]
    total = patches.depths @ squares - patches.sizes @ np.einsum("ij,ij->i", centres, centres)
    return float(total / np.sum(patches.local**2) - 1)


def folding(graph: csr_array, positions: FloatArray) -> float:
    """The share of the picture's neighbours that are more than two hops apart in the graph."""
    n = len(positions)
    judged = spread(n, _JUDGED_POINTS)
    found, _ = nearest_neighbors(positions, min(_NEIGHBORS + 1, n), positions[judged])
    step = (graph > 0) + eye_array(n, dtype=bool, format="csr")
    reach = step[judged] @ step
    reach.sort_indices()
    rows = np.repeat(np.arange(len(judged)), found.shape[1] - 1)
    return 1 - float(reach[rows, found[:, 1:].ravel()].mean())
