"""Plugin declaration."""
