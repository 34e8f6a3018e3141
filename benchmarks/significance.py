"""How often the report's paired test calls two methods different, on fresh data each time.

Each point has two independent noisy views of its class centre, and a method is one view. With the
same noise in both, the methods are equally good. Both are scored by the real `nn_error`.

python benchmarks/significance.py [--trials 1000] [--noise 0.301 0.3175]
"""

import argparse
from collections.abc import Sequence

import numpy as np

from manibench import Data, Output
from manibench.report.comparisons import compare_all
from manibench.report.studies import arrange
from manibench.store.records import DataInfo, Measurement, MethodInfo, Record
from manibench_classification.metrics import nn_error

POINTS, CLASSES, DIM = 1600, 10, 5
CENTRES = np.vstack([np.eye(DIM), -np.eye(DIM)])
NOISE = (0.301, 0.3175)
"""Errors of about 10 %, as on Semeion, and 3 points more."""


def simulate(seed: int, noise: Sequence[float] = NOISE) -> tuple[bool, bool, float, float]:
    """Whether the equal pair is told apart, whether the gap is found, the error and the gap."""
    rng = np.random.default_rng(seed)
    labels = np.arange(POINTS) % CLASSES
    first, equal, worse = (
        _run(name, CENTRES[labels] + rng.normal(0, spread, (POINTS, DIM)), labels, seed)
        for name, spread in (("first", noise[0]), ("equal", noise[0]), ("worse", noise[1]))
    )
    errors = [run.metrics["nn_error"].value for run in (first, worse)]
    found = _clear_winner(first, worse) == "first"
    return bool(_clear_winner(first, equal)), found, errors[0], errors[1] - errors[0]


def _run(name: str, view: np.ndarray, labels: np.ndarray, seed: int) -> Record:
    score = nn_error(Data(view, labels), Output(view, seed))
    assert score is not None and score.replicates is not None
    error = Measurement(score.value, False, replicates=score.replicates.mean(axis=0).tolist())
    data = DataInfo("views", {}, str(seed), POINTS, DIM)
    return Record(name, data, MethodInfo(name, {}), DIM, seed, metrics={"nn_error": error})


def _clear_winner(*runs: Record) -> str:
    """The method that the report's table marks as best, unless it marks the other as tied."""
    [[comparison]] = compare_all(arrange(runs)).values()
    [row] = comparison.rows
    return "" if row.tied or len(row.best) > 1 else row.best[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--noise", type=float, nargs=2, default=NOISE, metavar=("BETTER", "WORSE"))
    args = parser.parse_args()
    size, power, error, gap = np.mean([simulate(s, args.noise) for s in range(args.trials)], axis=0)
    print(f"{args.trials} trials, at an error of {error:.1f} %")
    print(f"equally good methods are called different in {size:.1%}")
    print(f"a gap of {gap:.2f} points is found in {power:.1%}")


if __name__ == "__main__":
    main()
