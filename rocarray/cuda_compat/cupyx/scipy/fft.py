"""`rocarray.scipy.fft`, whose Fourier transforms here take CuPy's plans."""

import typing as _typing

from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.cuda_compat.cupyx.scipy._plans import get_fft_plan as get_fft_plan
from rocarray.cuda_compat.cupyx.scipy._plans import taking_plan as _taking_plan
from rocarray.scipy import fft as _fft
from rocarray.scipy.fft import *  # noqa: F403
from rocarray.scipy.fft._lengths import nearest as _nearest

_PLANNED = [f"{way}{kind}fft{axes}" for way in ("", "i") for kind in ("", "r", "h") for axes in ("", "2", "n")]
globals().update({name: _taking_plan(getattr(_fft, name)) for name in _PLANNED})


def next_fast_len(target: int, real: bool = False) -> int:  # type: ignore[no-redef]
    """Return the least length from `target` up with no prime factor above 7, as suits the GPUs' libraries."""
    return _nearest("next_fast_len", target, (3, 5, 7), upward=True)


__ua_domain__, __ua_convert__ = _fft.__ua_domain__, _fft.__ua_convert__


def __ua_function__(method: _typing.Any, args: _typing.Any, kwargs: _typing.Any) -> _typing.Any:
    return globals()[method.__name__](*args, **kwargs) if method.__name__ in _fft.__all__ else NotImplemented


__getattr__ = _missing_attributes(__name__)
