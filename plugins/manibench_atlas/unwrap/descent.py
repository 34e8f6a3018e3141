"""L-BFGS with a preconditioner, which SciPy's does not take."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from manibench.data import FloatArray

Cost = Callable[[FloatArray], tuple[float, FloatArray]]
Solver = Callable[[FloatArray], FloatArray]

_MEMORY = 10
_HALVINGS = 30
_SUFFICIENT_DECREASE = 1e-4
_PATIENCE = 3
_LONGEST_STEP = 0.1


def minimise(
    cost: Cost, start: FloatArray, precondition: Solver, *, steps: int, tolerance: float
) -> FloatArray:
    """Descend until a few steps together gain less than `tolerance` of the cost.

    Args:
        cost: Returns the value and the gradient.
        precondition: Applies an estimate of the inverse Hessian.
    """
    x = start
    value, gradient = cost(x)
    values = deque([value], maxlen=_PATIENCE + 1)
    history: deque[tuple[FloatArray, FloatArray]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        step = -_apply_inverse_hessian(gradient, history, precondition)
        # A long step can land in a folded minimum, far from the start that was chosen with care.
        reach = _LONGEST_STEP * np.linalg.norm(x)
        if (length := np.linalg.norm(step)) > reach:
            step *= reach / length
        for _ in range(_HALVINGS):
            new_value, new_gradient = cost(x + step)
            if new_value < value + _SUFFICIENT_DECREASE * min(float(np.vdot(gradient, step)), 0):
                break
            step /= 2
        else:
            break
        change = new_gradient - gradient
        if np.vdot(step, change) > 0:
            history.append((step, change))
        x, value, gradient = x + step, new_value, new_gradient
        values.append(value)
        if len(values) > _PATIENCE and values[0] - value <= tolerance * value:
            break
    return x


def _apply_inverse_hessian(
    gradient: FloatArray, history: Sequence[tuple[FloatArray, FloatArray]], precondition: Solver
) -> FloatArray:
    direction = gradient.copy()
    shares = []
    for step, change in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, change))
        direction -= shares[-1] * change
    direction = precondition(direction)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / np.vdot(step, change)) * step
    return direction
