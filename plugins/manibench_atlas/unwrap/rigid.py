"""Rigid alignment: turn and shift each patch, unstretched, until the overlaps agree."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import diags_array

from manibench.data import FloatArray
from manibench.numerics.spectral import factorise
from manibench_atlas.unwrap.descent import minimise
from manibench_atlas.unwrap.patches import Patches, incidence

_STEPS = 200
_FEWEST_STEPS = 25
_TOLERANCE = 1e-3


def align_rigidly(patches: Patches, start: FloatArray, *, mirror: bool) -> FloatArray:
    """The placement that minimises `misfit`, from positions `start`.

    Each step, before L-BFGS improves on it, is the usual alternation: a Procrustes rotation for
    each patch, then one sparse least-squares solve for all points. Unless `mirror`, no patch
    may turn over, which irons out the folds of an oriented surface.
    """
    positions = minimise(
        lambda positions: misfit(patches, positions, mirror=mirror),
        start,
        _least_squares_step(patches),
        # Long, thin shapes need many steps. In many dimensions they are rare, and steps cost more.
        steps=max(_FEWEST_STEPS, _STEPS // patches.dim),
        tolerance=_TOLERANCE,
    )
    return rigid_placement(patches, positions, mirror=mirror)


def rigid_placement(patches: Patches, positions: FloatArray, *, mirror: bool) -> FloatArray:
    """The shift and the orthogonal map that take each patch nearest to its points' positions."""
    placement = patches.moments(positions)
    placement[:, 0] /= patches.sizes[:, None]
    left, _, right = np.linalg.svd(placement[:, 1:])
    if not mirror:
        left[:, :, -1] *= np.sign(np.linalg.det(left @ right))[:, None]
    placement[:, 1:] = left @ right
    return placement


def misfit(patches: Patches, positions: FloatArray, *, mirror: bool) -> tuple[float, FloatArray]:
    """Squared distance from the positions to the rigidly placed patches, and its gradient."""
    placement = rigid_placement(patches, positions, mirror=mirror)
    gaps = positions[patches.point] - patches.design @ placement.reshape(-1, patches.dim)
    gradient = 2 * patches.depths[:, None] * (positions - patches.positions(placement))
    return float(np.vdot(gaps, gaps)), gradient


def _least_squares_step(patches: Patches) -> Callable[[FloatArray], FloatArray]:
    """Inverts the Hessian of `misfit` at fixed rotations, by a system of one row per patch."""
    holds = incidence(patches.point, patches.patch)
    shares = diags_array(1 / patches.depths) @ holds
    # One more unit on the diagonal pins the first patch, since a common shift costs nothing.
    solve = factorise(
        diags_array(patches.sizes + np.eye(1, len(patches))[0]) - holds.T @ shares,
    )
    return lambda gradient: np.asarray(
        (gradient / patches.depths[:, None] + shares @ solve(shares.T @ gradient)) / 2
    )
