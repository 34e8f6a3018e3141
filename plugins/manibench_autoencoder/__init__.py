"""An autoencoder."""

import manibench


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="autoencoder",
            estimator="manibench_autoencoder.estimator:Autoencoder",
            params={"width": 64, "epochs": 200},
            grid={"width": (8, 16, 32, 64, 128, 256)},
            developed_on=("digits", "coil20"),
            citation="Kramer, Nonlinear principal component analysis using autoassociative "
            "neural networks, AIChE Journal, 1991",
            summary="A neural network that rebuilds each point from a narrow middle layer",
        ),
    ]
