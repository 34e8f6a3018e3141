"""The figures. `plan` and `plan_gallery` say what to draw; only the `draw` modules are slow."""
