"""Numerical building blocks that several plugins need. All of it is public."""
