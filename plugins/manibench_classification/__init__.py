"""Metrics that score an output against class labels."""

from manibench import Metric, hookimpl


@hookimpl
def manibench_metrics() -> list[Metric]:
    return [
        Metric(
            name="nn_error",
            function="manibench_classification.metrics:nn_error",
            needs=("labels", "embedding"),
            higher_is_better=False,
            unit="%",
            default=True,
            validates=True,
            scale="local",
            summary="Points whose nearest labelled point in the embedding is of another class",
        ),
        Metric(
            name="model_nn_error",
            function="manibench_classification.metrics:model_nn_error",
            needs=("labels", "neighbors"),
            higher_is_better=False,
            unit="%",
            default=True,
            validates=True,
            summary="Like nn_error, but by the method's own ranking of neighbours if it has one",
            citation="Pitelis, Russell and Agapito, Learning a Manifold as an Atlas, CVPR 2013",
        ),
        Metric(
            name="holdout_nn_error",
            function="manibench_classification.metrics:holdout_nn_error",
            needs=("labels", "transform"),
            higher_is_better=False,
            unit="%",
            summary="1-NN error over 5 half splits, each after a fit to its training half alone",
        ),
        Metric(
            name="cluster_error",
            function="manibench_classification.metrics:cluster_error",
            needs=("labels", "clusters"),
            higher_is_better=False,
            unit="%",
            summary="Points in the wrong cluster, after the best matching of clusters to classes",
        ),
        Metric(
            name="neighborhood_hit",
            function="manibench_classification.metrics:neighborhood_hit",
            needs=("labels", "embedding"),
            summary="Share of a point's 10 nearest neighbours in the embedding that have its class",
            citation="Paulovich, Nonato, Minghim and Levkowitz, IEEE TVCG 2008",
        ),
    ]
