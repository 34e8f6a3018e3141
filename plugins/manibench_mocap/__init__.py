"""Human poses from the CMU motion capture database."""
