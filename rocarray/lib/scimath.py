"""NumPy's other name for `emath`."""

from rocarray.emath import *  # noqa: F403
from rocarray.emath import __all__ as __all__
