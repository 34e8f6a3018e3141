"""An exact active-set solver for many small lasso problems whose coefficients sum to 1."""

import numpy as np

from manibench.data import FloatArray, IntArray

_RIDGE = 1e-9
_TOLERANCE = 1e-10
_ENTRANTS = 3
_STEPS_PER_VARIABLE = 20


def affine_lasso(products: FloatArray, penalties: FloatArray) -> FloatArray:
    """Minimise ½ cᵀGc + Σ p|c| subject to Σc = 1, for each G in `products` and p in `penalties`.

    G has a unit diagonal. With the signs of c fixed the problem is a linear system. Each step
    moves towards its solution, and either drops a coefficient that reaches 0 on the way, or
    arrives and admits those that break the conditions for an optimum. The objective never rises.
    """
    count, size = penalties.shape
    coefficients: FloatArray = np.eye(size)[penalties.argmin(axis=1)]
    signs = coefficients.copy()
    rows = np.arange(count)
    for _ in range(_STEPS_PER_VARIABLE * size):
        target, multiplier = _solve_signed(products, penalties, rows, signs[rows])
        current, sign = coefficients[rows], signs[rows]
        crossing = target * sign < 0
        reach = np.divide(current, current - target, out=np.ones_like(current), where=crossing)
        step = reach.min(axis=1, keepdims=True)
        current += step * (target - current)
        dropped = crossing & (reach <= step)
        current[dropped] = sign[dropped] = 0

        candidates = (sign == 0) & ~crossing.any(axis=1, keepdims=True)
        slope = (products[rows] @ current[..., None])[..., 0] + multiplier
        excess = np.where(candidates, np.abs(slope) - penalties[rows], 0)
        bar = np.sort(excess, axis=1)[:, -min(_ENTRANTS, size), None]
        entering = (excess >= bar) & (excess > _TOLERANCE)
        sign[entering] = -np.sign(slope[entering])

        coefficients[rows], signs[rows] = current, sign
        rows = rows[(crossing | entering).any(axis=1)]
        if not len(rows):
            return coefficients
    raise ArithmeticError(f"The sparse coding of {len(rows)} points did not converge.")


def _solve_signed(
    products: FloatArray, penalties: FloatArray, rows: IntArray, signs: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The optimum over the coefficients that have a sign, and the constraint's multiplier."""
    width = np.count_nonzero(signs, axis=1).max()
    support = np.argsort(signs == 0, axis=1, kind="stable")[:, :width]
    sign = np.take_along_axis(signs, support, axis=1)
    active = np.abs(sign)
    system = np.zeros((len(rows), width + 1, width + 1))
    block = products[rows[:, None, None], support[..., None], support[:, None]]
    system[:, :-1, :-1] = block * active[..., None] * active[:, None] + _RIDGE * np.eye(width)
    system[:, :-1, -1] = system[:, -1, :-1] = active
    wanted = np.column_stack([-sign * penalties[rows[:, None], support], np.ones(len(rows))])
    solution = np.linalg.solve(system, wanted[..., None])[..., 0]
    target = np.zeros_like(signs)
    np.put_along_axis(target, support, solution[:, :-1], axis=1)
    return target, solution[:, -1:]
