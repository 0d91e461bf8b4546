"""Functions that give complex results where the real ones would be NaN.

The type of a result depends on the values, so each call waits for the device.
"""

from rocarray._core.publishing import publish as _publish
from rocarray._routines.arithmetic.complex_domain import arccos, arcsin, arctanh, log, log2, log10, logn, power, sqrt

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]


_publish(globals())
