"""The parts of SciPy that GPU programs use, for arrays on any device. Each submodule loads at first use."""

import typing as _typing

from rocarray.scipy._namespace import attributes as _attributes

__all__ = ["fft", "interpolate", "linalg", "ndimage", "signal", "sparse", "spatial", "special"]

if _typing.TYPE_CHECKING:
    from rocarray.scipy import fft, interpolate, linalg, ndimage, signal, sparse, spatial, special
else:
    __getattr__ = _attributes(__name__, __all__)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
