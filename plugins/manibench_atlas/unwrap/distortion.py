"""How far a picture is from a faithful flattening, judged without labels or true coordinates."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from manibench.data import FloatArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench_atlas.charts import squared_norms
from manibench_atlas.unwrap.patches import Patches
from manibench_atlas.unwrap.rigid import misfit
from manibench_atlas.unwrap.start import spread

_JUDGED_POINTS = 1000
_NEIGHBORS = 7
_WAISTS = (0.3, 0.4, 0.5, 0.6, 0.7)


def strain(patches: Patches, positions: FloatArray) -> float:
    """The share of the patches' variance that is lost to stretching: 0 for an isometry."""
    return misfit(patches, positions, mirror=True)[0] / float(np.sum(patches.local**2))


def looseness(patches: Patches, X: FloatArray) -> float:
    """The patches' residual as a share of their variance: what noise and bending leave over."""
    squares = squared_norms(X - X[0])
    centres = patches.frames[:, 0] - X[0]
    total = patches.depths @ squares - patches.sizes @ squared_norms(centres)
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


def tearing(linked: csr_array, graph: csr_array, positions: FloatArray) -> float:
    """The edges that were cut, as a share of those and the edges across the picture's waist.

    A few short circuits are little beside a sheet's width. A loop or tube that is cut open lies
    flat too, but has lost a whole cross-section, and must not pass for a line or a sheet.
    """
    cut = linked.nnz - graph.nnz
    rows, columns = graph.nonzero()
    sides = positions[:, :1] > np.quantile(positions[:, 0], _WAISTS)
    across = np.median((sides[rows] != sides[columns]).sum(axis=0))
    return float(cut / (cut + across)) if cut else 0.0
