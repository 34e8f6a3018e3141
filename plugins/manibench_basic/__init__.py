"""The plain comparisons: PCA, no reduction, and chance."""

import manibench


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="pca",
            estimator="manibench_basic.estimators:PCA",
            citation="Pearson, On lines and planes of closest fit to systems of points in space, "
            "Philosophical Magazine, 1901",
            summary="Principal component analysis: the best linear projection",
        ),
        manibench.Method(
            name="none",
            estimator="manibench_basic.estimators:Identity",
            summary="No reduction: the data as it is",
            role="reference",
        ),
        manibench.Method(
            name="random",
            estimator="manibench_basic.estimators:Chance",
            summary="Gaussian noise that ignores the data: what chance scores",
            role="control",
        ),
    ]
