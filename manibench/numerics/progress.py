"""Names the long steps of a fit, for whoever shows progress."""

import logging


def announce(step: str) -> None:
    """Say that a `step` starts. The terminal shows it beside the run.

    Example:
        >>> announce("finding neighbours")
    """
    logging.getLogger("manibench.progress").info(step)
