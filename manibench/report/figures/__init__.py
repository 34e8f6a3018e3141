"""The figures. The `plan` modules say what to draw, as `plots`. Only `draw` is slow to import."""
