"""Metrics that compare an embedding with the data, and need neither labels nor truth."""

from manibench import Metric, hookimpl

_VENNA = "Venna and Kaski, ICANN 2001"


@hookimpl
def manibench_metrics() -> list[Metric]:
    return [
        Metric(
            name="trustworthiness",
            function="manibench_quality.local:trustworthiness",
            default=True,
            summary="Whether a point's 10 neighbours in the embedding are near it in the data",
            citation=_VENNA,
        ),
        Metric(
            name="continuity",
            function="manibench_quality.local:continuity",
            default=True,
            summary="Whether a point's 10 neighbours in the data stay near it in the embedding",
            citation=_VENNA,
        ),
        Metric(
            name="mrre",
            function="manibench_quality.local:mrre",
            summary="One minus the mean relative rank error of 10 neighbours, over both directions",
            citation="Lee and Verleysen, Neurocomputing 2009",
        ),
        Metric(
            name="lcmc",
            function="manibench_quality.local:lcmc",
            summary="Share of a point's 10 neighbours that are kept, less the share by chance",
            citation="Chen and Buja, JASA 2009",
        ),
        Metric(
            name="rnx_auc",
            function="manibench_quality.multiscale:rnx_auc",
            summary="Neighbours kept beyond chance, over all neighbourhood sizes on a log scale",
            citation="Lee, Peluffo-Ordóñez and Verleysen, Neurocomputing 169 (2015)",
        ),
        Metric(
            name="stress",
            function="manibench_quality.local:stress",
            higher_is_better=False,
            summary="Relative error of all distances, at the embedding's best scale",
            citation="Smelser, Miller and Kobourov, BELIV 2024",
        ),
        Metric(
            name="shepard",
            function="manibench_quality.correlation:shepard",
            summary="Rank correlation of distances in the data and in the embedding",
        ),
        Metric(
            name="geodesic_correlation",
            function="manibench_quality.correlation:geodesic_correlation",
            summary="Rank correlation of path lengths in the data with distances in the embedding",
        ),
    ]
