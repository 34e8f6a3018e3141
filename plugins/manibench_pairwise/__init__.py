"""Methods that hold a value for every pair of points: kernel PCA and metric MDS."""

import manibench


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="kernel_pca",
            estimator="manibench_pairwise.estimators:KernelPCA",
            params={"gamma_scale": 1.0},
            grid={"gamma_scale": (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)},
            citation="Schölkopf, Smola and Müller, Nonlinear component analysis as a kernel "
            "eigenvalue problem, Neural Computation, 1998",
            summary="Kernel PCA: principal components in the feature space of a Gaussian kernel",
        ),
        manibench.Method(
            name="mds",
            estimator="manibench_pairwise.estimators:MDS",
            citation="de Leeuw, Applications of convex analysis to multidimensional scaling, "
            "Recent Developments in Statistics, 1977",
            summary="Metric multidimensional scaling: fits all pairwise distances by least squares",
        ),
    ]
