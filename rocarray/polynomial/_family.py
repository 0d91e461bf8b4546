"""Everything about series in one basis, and its publication as a module's functions."""

import functools
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core import publishing, upcalls
from rocarray._core.ndarray import ndarray
from rocarray.polynomial._algebra import Algebra, rebased
from rocarray.polynomial._basis import POWERS, Basis
from rocarray.polynomial._roots import Roots
from rocarray.polynomial._values import Values

_METHODS = """
    line trim add sub mulx mul div pow fromroots der
    val val2d val3d valnd grid2d grid3d vander vander2d vander3d fit companion roots
"""


class Family(Algebra, Values, Roots):
    """The functions on series in one basis. `prefix` begins their public names, and `domain` is the usual interval."""

    def __init__(self, prefix: str, basis: Basis, domain: tuple[float, float] = (-1.0, 1.0)) -> None:
        self.prefix, self.basis, self.domain = prefix, basis, numpy.array(domain)

    def to_powers(self, c: ArrayLike) -> ndarray:
        """Return the coefficients of the powers of x that make the same polynomial as this series."""
        return rebased(c, self.basis, POWERS)

    def from_powers(self, pol: ArrayLike) -> ndarray:
        """Return the series that is the same polynomial as these coefficients of the powers of x."""
        return rebased(pol, POWERS, self.basis)

    def publish(self, namespace: dict[str, Any]) -> None:
        """Add the functions and constants to a module's globals, and to its `__all__`, unless it has its own."""
        prefix, module = self.prefix, namespace["__name__"]
        methods = {prefix + name: getattr(self, name) for name in _METHODS.split()} | {f"{prefix}int": self.integrate}
        if self.basis is not POWERS:
            methods |= {f"{prefix}2poly": self.to_powers, f"poly2{prefix}": self.from_powers}
        up, same, _, divisor = self.basis.terms(0)
        # Constants are NumPy's arrays, so that importing needs no device.
        constants = {"zero": [0], "one": [1], "x": [same, up if divisor == 1 else up / divisor], "domain": self.domain}
        names: dict[str, Any] = {name: _function(method, name, module) for name, method in methods.items()}
        names |= {prefix + name: numpy.array(value) for name, value in constants.items()}
        namespace.update(names | namespace)
        namespace["__all__"] = sorted({*namespace["__all__"], *names})
        upcalls.register({name: namespace[name] for name in methods}, module.removeprefix("rocarray.") + ".")
        publishing.publish(namespace)


def _function(method: Callable[..., Any], name: str, module: str) -> Callable[..., Any]:
    """A plain function, which pickles by its public name."""

    @functools.wraps(method)
    def function(*arguments: Any, **keywords: Any) -> Any:
        return method(*arguments, **keywords)

    function.__name__ = function.__qualname__ = name
    function.__module__ = module
    return function
