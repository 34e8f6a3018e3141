"""Metrics that compare an embedding with the data's true coordinates."""

import manibench


@manibench.hookimpl
def manibench_metrics() -> list[manibench.Metric]:
    return [
        manibench.Metric(
            name="procrustes",
            function="manibench_truth.metrics:procrustes",
            needs=("embedding", "truth"),
            higher_is_better=False,
            summary="Share of the truth's variance that the best similarity transform misses",
            default=True,
        ),
        manibench.Metric(
            name="truth_r2",
            function="manibench_truth.metrics:truth_r2",
            needs=("embedding", "truth"),
            summary="R² of each true factor as a linear function of the embedding, averaged",
            default=True,
        ),
    ]
