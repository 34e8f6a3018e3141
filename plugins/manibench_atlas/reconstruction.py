"""The atlas as a model of the data."""


class Reconstructs:
    """Recovers whole points from partial views of them."""
