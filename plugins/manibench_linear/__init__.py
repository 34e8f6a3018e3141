"""Linear models other than PCA."""

import manibench


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="fast_ica",
            estimator="manibench_linear.estimators:FastICA",
            citation="Hyvärinen, Fast and robust fixed-point algorithms for independent "
            "component analysis, IEEE Transactions on Neural Networks, 1999",
            summary="Independent components: whitened PCA, turned to its least Gaussian axes",
        ),
        manibench.Method(
            name="factor_analysis",
            estimator="manibench_linear.estimators:FactorAnalysis",
            citation="Spearman, General intelligence, objectively determined and measured, "
            "American Journal of Psychology, 1904",
            summary="Factor analysis: linear factors, with its own noise on each feature",
        ),
        manibench.Method(
            name="nmf",
            estimator="manibench_linear.estimators:NMF",
            citation="Lee and Seung, Learning the parts of objects by non-negative matrix "
            "factorization, Nature, 1999",
            summary="Non-negative matrix factorisation: each point as a sum of parts",
        ),
        manibench.Method(
            name="random_projection",
            estimator="manibench_linear.estimators:RandomProjection",
            citation="Johnson and Lindenstrauss, Extensions of Lipschitz mappings into a Hilbert "
            "space, Contemporary Mathematics, 1984",
            summary="Projection onto Gaussian random directions",
        ),
    ]
