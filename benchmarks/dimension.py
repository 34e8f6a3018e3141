"""Estimates the dimension of shapes whose dimension is known, and prints a Markdown table.

    python benchmarks/dimension.py

Each shape has 2,000 points and is rotated into 30 dimensions. The rule that picks a scale was
developed on the first group, and judged on the second.
"""

import numpy as np
from scipy.stats import ortho_group
from sklearn.datasets import make_s_curve, make_swiss_roll

from manibench.numerics.dimension import IntrinsicDimension, estimates_by_scale
from manibench.report.wording.dimension import dimension_sentence

N, WIDTH, SEEDS = 2000, 30, 10


def sphere(d, rng):
    points = rng.normal(size=(N, d + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def roll(noise, rng):
    return make_swiss_roll(N, noise=noise, random_state=rng.integers(2**31))[0]


def helix(rng):
    t = rng.uniform(0, 8 * np.pi, N)
    return np.column_stack([np.cos(t), np.sin(t), t / 6])


def torus(d, rng):
    return np.hstack([sphere(1, rng) for _ in range(d)])


def s_curve(noise, rng):
    return make_s_curve(N, noise=noise, random_state=rng.integers(2**31))[0]


# Each shape's dimension, its points, and the noise that is added to all 30 coordinates.
DEVELOPMENT = {
    "Loop": (1, lambda rng: sphere(1, rng), 0),
    "Loop, noise 0.02 in all coordinates": (1, lambda rng: sphere(1, rng), 0.02),
    "Swiss roll, noise 0.5": (2, lambda rng: roll(0.5, rng), 0),
    "Swiss roll, noise 0.1 in all coordinates": (2, lambda rng: roll(0, rng), 0.1),
    "Swiss roll, noise 0.3 in all coordinates": (2, lambda rng: roll(0, rng), 0.3),
    "5-sphere": (5, lambda rng: sphere(5, rng), 0),
    "10-cube": (10, lambda rng: rng.random((N, 10)), 0),
    "Gaussian of 20 dimensions": (20, lambda rng: rng.normal(size=(N, 20)), 0),
}
HELD_OUT = {
    "Helix": (1, helix, 0),
    "S-curve, noise 0.05": (2, lambda rng: s_curve(0.05, rng), 0),
    "3-torus": (3, lambda rng: torus(3, rng), 0),
    "4-cube, noise 0.01 in all coordinates": (4, lambda rng: rng.random((N, 4)), 0.01),
    "7-sphere": (7, lambda rng: sphere(7, rng), 0),
    "12-sphere": (12, lambda rng: sphere(12, rng), 0),
}


def estimate(shape, noise, seed):
    rng = np.random.default_rng(seed)
    points = shape(rng)
    points = points @ ortho_group.rvs(WIDTH, random_state=seed)[: points.shape[1]]
    return estimates_by_scale(points + rng.normal(0, noise, points.shape))


def main():
    print("| Shape | Group | True | `dim=auto` | Right | With a doubt | Estimators' range |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for group, shapes in (("development", DEVELOPMENT), ("held out", HELD_OUT)):
        for name, (true, shape, noise) in shapes.items():
            by_scale = [estimate(shape, noise, seed) for seed in range(SEEDS)]
            found = [IntrinsicDimension.of(one) for one in by_scale]
            dims = " or ".join(map(str, sorted({one.dim for one in found})))
            right = sum(one.dim == true for one in found)
            doubts = sum("Try several" in dimension_sentence(one) for one in by_scale)
            values = [value for one in found for value in one.values.values()]
            spread = f"{min(values):.1f} to {max(values):.1f}"
            print(f"| {name} | {group} | {true} | {dims} | {right} | {doubts} | {spread} |")


if __name__ == "__main__":
    main()
