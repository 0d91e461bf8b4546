"""Mixed precision: products in 16 bits, and a scale on the loss that keeps small gradients from vanishing."""

from rocarray import nn as _nn  # noqa: F401 - before its modules, or threads can deadlock
from rocarray._core.publishing import publish as _publish
from rocarray.amp._autocast import autocast
from rocarray.amp._scaler import GradScaler

__all__ = ["GradScaler", "autocast"]


_publish(globals())
