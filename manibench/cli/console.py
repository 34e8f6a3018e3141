"""Messages to the user. Tables go to standard output, and everything else to standard error."""

import sys


def one_line(message: str) -> str:
    """The message with no line break, and no control character that could drive the terminal."""
    line = " ".join(part.strip() for part in message.splitlines())
    return "".join(c if c.isprintable() else " " for c in line)


def say(message: str, indent: str = "") -> None:
    """Print one line."""
    print(indent + one_line(message), file=sys.stderr, flush=True)
