"""t-SNE."""

import manibench


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="tsne",
            estimator="manibench_tsne.estimator:TSNE",
            params={"perplexity": 30.0},
            grid={"perplexity": (5.0, 10.0, 20.0, 30.0, 50.0, 80.0)},
            citation="van der Maaten and Hinton, Visualizing data using t-SNE, JMLR, 2008",
            requires={"openTSNE": 'pip install -e ".[tsne]" (in your clone of manibench)'},
            summary="t-SNE: matches neighbour probabilities, with a heavy-tailed kernel",
        ),
    ]
