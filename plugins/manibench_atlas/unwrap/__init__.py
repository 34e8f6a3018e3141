"""Unwrap an atlas into one picture. `picture.unwrap_atlas` runs the steps in order."""
