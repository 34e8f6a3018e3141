"""What the three metrics share: which points are held out, and how errors become a score."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from manibench import Data, InputError, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.holdout import evenly, folds, looks_like_a_sequence
from manibench.numerics.neighbors import shuffled

FEWEST_POINTS = 20
MOST_TEST_POINTS, MOST_VALIDATION_POINTS = 2000, 400
N_GROUPS, N_BLOCKS = 40, 8
N_EXAMPLES = 8

_GROUP_STREAM = int.from_bytes(b"groups")


@dataclass(frozen=True, eq=False)
class Errors:
    """How a method did on m held-out points.

    Attributes:
        own: Shape (m,). Each point's error.
        guessing: Shape (m,). If given, both are squared errors, and this is that of the training
            mean. The score is then the ratio of their roots, in percent.
        examples: As in `Score`.
    """

    own: FloatArray
    guessing: FloatArray | None = None
    examples: FloatArray | None = None
    note: str = ""

    def score(self, chosen: Any = slice(None)) -> float:
        """The score on the chosen points."""
        return float(self._in_unit(self.own[chosen].mean(), chosen))

    def each(self) -> FloatArray:
        """Shape (m,). Each point's own score."""
        return np.asarray(self._in_unit(self.own, slice(None)))

    def _in_unit(self, errors: Any, chosen: Any) -> Any:
        if self.guessing is None:
            return errors
        return 100 * np.sqrt(errors / (self.guessing[chosen].mean() or self.guessing.mean()))


Trial = Callable[[FloatArray, FloatArray], Errors]
"""Fits to its first argument, and is scored on its second."""


def held_out_score(data: Data, seed: int, trial: Trial) -> Score | None:
    """The score on the test points, its jackknife, and a validation score that never saw them."""
    if len(data.X) < FEWEST_POINTS:
        return None
    # Labelled rows are often sorted by class, and a block of those would be whole classes.
    guessed = not data.sequence and data.labels is None and looks_like_a_sequence(data.X)
    sequence = data.sequence or guessed
    if data.X_test is None:
        source, (kept, held) = data.X, folds(len(data.X), sequence, seed)[-1]
    else:
        source, kept, held = data.X_test, np.arange(len(data.X)), np.arange(len(data.X_test))
    # A model can then tell from its rows whether their order means anything.
    train = data.X[kept if sequence else shuffled(kept)]
    rows = held[evenly(len(held), MOST_TEST_POINTS)]
    errors = trial(train, source[rows])
    validation = _joined([trial(*split) for split in _validation_splits(train, sequence, seed)])
    if any(e.guessing is not None and not e.guessing.any() for e in (errors, validation)):
        return None
    points = np.full(len(source), np.nan)
    points[rows] = errors.each()
    remark = "The rows look like frames in time, so they are held out in blocks." * guessed
    return Score(
        errors.score(),
        note=f"{errors.note} {remark}".strip(),
        splits=np.array([errors.score()]),
        validation=np.array([validation.score()]),
        replicates=_replicates(errors, sequence, seed),
        points=points if data.X_test is None else None,
        examples=errors.examples,
    )


def random_groups(count: int, seed: int) -> IntArray:
    """Shape (count,). Each point's group, of 40 with equal size."""
    return np.random.default_rng([seed, _GROUP_STREAM]).permutation(count) % N_GROUPS


def ask(
    model: Any,
    member: str,
    shape: tuple[int, ...],
    *arrays: FloatArray,
    widen: bool,
    **options: Any,
) -> FloatArray:
    """Call a model's `reconstruct` or `impute` on copies of the arrays, and check its answer."""
    function = getattr(model, member)
    options |= {"widen": widen} if "widen" in inspect.signature(function).parameters else {}
    answer = np.asarray(function(*(array.copy() for array in arrays), **options), dtype=np.float64)
    if answer.shape != shape:
        raise InputError(f"{member} returned shape {answer.shape}, where {shape} was expected.")
    if not np.isfinite(answer).all():
        raise InputError(f"{member} returned NaN or infinity.")
    return answer


def widening_note(model: Any, widen: bool) -> str:
    """What the model says of its widening, if that is in use."""
    return str(getattr(model, "widening_note", "")) if widen else ""


def _validation_splits(
    train: FloatArray, sequence: bool, seed: int
) -> Iterator[tuple[FloatArray, FloatArray]]:
    # One block of time cannot speak for the rest, as one random fold can.
    splits = folds(len(train), sequence, seed)[: None if sequence else 1]
    for kept, held in splits:
        yield train[kept], train[held[evenly(len(held), MOST_VALIDATION_POINTS // len(splits))]]


def _joined(parts: list[Errors]) -> Errors:
    guessing = [part.guessing for part in parts if part.guessing is not None]
    own = np.concatenate([part.own for part in parts])
    return Errors(own, np.concatenate(guessing) if guessing else None)


def _replicates(errors: Errors, sequence: bool, seed: int) -> FloatArray | None:
    """Neighbouring frames err alike, so a sequence leaves out whole blocks of time."""
    count = len(errors.own)
    groups = np.arange(count) * N_BLOCKS // count if sequence else random_groups(count, seed)
    return np.array([[errors.score(groups != g) for g in np.unique(groups)]]) if count > 1 else None
