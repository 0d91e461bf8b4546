"""CuPy's FFT plans as objects. Each transform finds its own plan in the device's cache, so these only stand for one."""

import functools
from collections.abc import Callable
from typing import Any, Self

from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import Transient
from rocarray.cuda_compat.cuda import MemoryPointer, alloc
from rocarray.scipy import fft as _fft  # noqa: F401 - before its modules, or threads can deadlock
from rocarray.scipy.fft._arguments import lengths_and_axes


class Plan(Transient):
    """Entering it, or passing it to a transform, changes no result."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape

    @property
    def work_area(self) -> MemoryPointer:
        """No memory: a transform takes its work area from the pool, and gives it back."""
        return alloc(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        return None


def get_fft_plan(a: ndarray, shape: Any = None, axes: Any = None, value_type: str = "C2C") -> Plan:
    """Return a plan for transforming `a` along `axes`, cut or padded to `shape`."""
    if value_type not in ("C2C", "R2C", "C2R"):
        raise ValueError(f"get_fft_plan: value_type must be 'C2C', 'R2C' or 'C2R', not {value_type!r}")
    lengths, chosen = lengths_and_axes("get_fft_plan", a, shape, axes)
    return Plan(lengths or tuple(a.shape[axis] for axis in chosen))


def check_plan(name: str, plan: object) -> None:
    """Refuse what is no plan."""
    if plan is not None and not isinstance(plan, Plan):
        raise ValueError(f"{name}: plan must come from get_fft_plan, and not be a {type(plan).__name__}")


def taking_plan(transform: Callable[..., ndarray]) -> Callable[..., ndarray]:
    """Let one of SciPy's transforms take a plan."""

    @functools.wraps(transform)
    def planned(*arguments: Any, plan: Plan | None = None, **keywords: Any) -> ndarray:
        check_plan(transform.__name__, plan)
        return transform(*arguments, **keywords)

    planned.__module__ = f"{__package__}.fft"
    return planned
