"""What examining a project gives."""

from pathlib import Path
from typing import NamedTuple


class Problem(NamedTuple):
    line: int  # 0 for the file as a whole
    message: str


class Change(NamedTuple):
    path: Path
    old: bytes
    new: bytes


class LeftAlone(Exception):
    """A file cannot be examined, or cannot be changed safely."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.problem = Problem(line, f"left alone: {reason}")
