"""An autoencoder, by scikit-learn's multilayer perceptron."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neural_network import MLPRegressor

from manibench.data import FloatArray
from manibench.numerics.library import LibraryEmbedder
from manibench.numerics.settings import whole

_BATCH = 64
_LEARNING_RATE = 3e-3


class Autoencoder(LibraryEmbedder):
    """A network D → width → n_components → width → D of tanh units, trained to return its input.

    The embedding is the input to the middle layer's tanh, which would squash it against ±1.

    Args:
        width: The units in the encoder's hidden layer, and in the decoder's.
        epochs: The passes over the data.

    Example:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).normal(size=(50, 3))
        >>> Autoencoder(width=8, epochs=20).fit_transform(X).shape
        (50, 2)
    """

    _single_precision = True

    def __init__(
        self,
        n_components: int = 2,
        width: int = 64,
        epochs: int = 200,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.width = width
        self.epochs = epochs
        self.random_state = random_state

    def transform(self, X: ArrayLike) -> FloatArray:
        """Run the encoder on new points."""
        return self._encode(self._new_points(X))

    def _embed(self, X: FloatArray) -> ArrayLike:
        # One scale for all columns keeps the geometry that the other methods see.
        self._mean, self._scale = X.mean(axis=0), np.sqrt(X.var(axis=0).mean())
        inputs = ((X - self._mean) / self._scale).astype(np.float32)
        width = whole("width", self.width)
        self._model = MLPRegressor(
            hidden_layer_sizes=(width, self.n_components, width),
            activation="tanh",
            batch_size=min(_BATCH, len(X)),
            learning_rate_init=_LEARNING_RATE,
            max_iter=whole("epochs", self.epochs),
            # The loss pauses at PCA's answer, where the library's stopping rule would end the fit.
            n_iter_no_change=self.epochs,
            random_state=self.random_state,
        ).fit(inputs, inputs.squeeze())
        return self._encode(X)

    def _encode(self, X: FloatArray) -> FloatArray:
        weights, biases = self._model.coefs_, self._model.intercepts_
        hidden = np.tanh((X - self._mean) / self._scale @ weights[0] + biases[0])
        return np.asarray(hidden @ weights[1] + biases[1])
