"""Messages to the user. Tables go to standard output, and everything else to standard error."""

import sys


def say(message: str) -> None:
    """Print one line, with no control characters that could drive the terminal."""
    line = " ".join(part.strip() for part in message.splitlines())
    print("".join(c if c.isprintable() else " " for c in line), file=sys.stderr, flush=True)
