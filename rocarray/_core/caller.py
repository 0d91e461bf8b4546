"""Warnings that point at the user's line, however many of our functions lie in between."""

import sys
import warnings
from types import FrameType

from numpy.exceptions import ComplexWarning


def warn(message: str, category: type[Warning]) -> None:
    """Issue a warning from the innermost frame that is not in this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("rocarray."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_discarded_imaginary() -> None:
    """Issue NumPy's warning for a cast from a complex type to a real one."""
    warn("Casting complex values to real discards the imaginary part", ComplexWarning)
