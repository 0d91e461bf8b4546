"""Special functions, as in scipy.special. They are ufuncs, and fuse with the operations around them."""

import typing as _typing

from rocarray._core import upcalls as _upcalls
from rocarray._core.publishing import publish as _publish
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.special._sums import log_softmax as log_softmax
from rocarray.scipy.special._sums import logsumexp as logsumexp
from rocarray.scipy.special._sums import softmax as softmax
from rocarray.scipy.special._ufuncs import *  # noqa: F403

__all__ = [name for name in dir() if not name.startswith("_")]

_upcalls.register(globals(), "scipy.special.")

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
