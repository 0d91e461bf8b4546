"""Text that comes from the command line, or goes to a terminal."""

import argparse
import sys

LONGEST_WAIT = 86_400


def printable(text: str) -> str:
    """Messages quote text from files and libraries, which must not steer the terminal."""
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def seconds(text: str) -> float:
    """Read the value of an option that is a time to wait."""
    if not 0 < (value := float(text)) <= LONGEST_WAIT:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0 and up to {LONGEST_WAIT}")
    return value
