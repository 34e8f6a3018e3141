"""The atlas as a model of the data: each chart is a Gaussian, fitted to the chart's members."""

from manibench.data import FloatArray
from manibench.numerics.reconstruction import Reconstructor
from manibench.numerics.widening import ClusterModel
from manibench_atlas.fitting import FittedAtlas


class Reconstructs(Reconstructor):
    """Recovers whole points from partial views of them.

    Example:
        >>> import numpy as np
        >>> from manibench_atlas import Atlas
        >>> x = np.linspace(-2, 2, 200)
        >>> parabola = Atlas(1, unwrap=None, random_state=0).fit(np.c_[x, x**2])
        >>> parabola.impute([[-1, np.nan]]).round(1)
        array([[-1.,  1.]])
        >>> parabola.reconstruct([[1.3]], A=[[1, 0]], noise=0.01).round(1)
        array([[1.3, 1.7]])
    """

    _points: FloatArray
    _atlas: FittedAtlas
    _n_features_out: int
    _model: ClusterModel | None = None

    def _cluster_model(self) -> ClusterModel:
        if self._model is None or self._model.members is not self._atlas.members:
            self._model = ClusterModel(self._points, self._atlas.members, self._n_features_out)
        return self._model
