"""How well an embedding matches true coordinates, up to a similarity or an affine map."""

import numpy as np

from manibench import Data, Output
from manibench.data import FloatArray


def procrustes(data: Data, output: Output) -> float | None:
    """Disparity after the best shift, rotation, reflection and uniform scaling: 0 to 1.

    Where the dimensions differ, the narrower side counts as padded with zeros.
    """
    if data.truth is None or output.embedding is None or not data.truth_to_scale:
        return None
    truth, embedding = _centred(data.truth), _centred(output.embedding)
    if not truth.any():
        return None
    if not embedding.any():
        return 1.0
    # Padding would only add zero singular values, so it is left implicit.
    match = np.linalg.norm(_unit(truth).T @ _unit(embedding), "nuc")
    return max(0.0, 1 - float(match) ** 2)


def truth_r2(data: Data, output: Output) -> float | None:
    """The mean of `factor_r2` over the true factors that vary."""
    if data.truth is None or output.embedding is None:
        return None
    varying = data.truth[:, (data.truth != data.truth[0]).any(axis=0)]
    return float(factor_r2(varying, output.embedding).mean()) if varying.size else None


def factor_r2(truth: FloatArray, embedding: FloatArray) -> FloatArray:
    """For each column of `truth`, the R² of its least-squares fit from the embedding."""
    # Each factor has a unit of its own.
    truth, embedding = np.apply_along_axis(_centred, 0, truth), _centred(embedding)
    missed = truth - embedding @ np.linalg.lstsq(embedding, truth)[0]
    return np.asarray(1 - (missed**2).sum(axis=0) / (truth**2).sum(axis=0))


def _centred(points: FloatArray) -> FloatArray:
    # Subtracting a row first leaves a constant column at exactly zero. Halves cannot overflow.
    shifted = points / 2 - points[0] / 2
    shifted /= abs(shifted).max() or 1
    return np.asarray(shifted - shifted.mean(axis=0))


def _unit(points: FloatArray) -> FloatArray:
    return points / np.linalg.norm(points)
