"""Scores a method as a model of the data, on held-out points."""
