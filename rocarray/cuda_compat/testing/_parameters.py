"""Classes of tests that run once for each set of attributes."""

import importlib
import itertools
import sys
import types
import unittest
from collections.abc import Callable, Iterable, Mapping
from typing import Any

__all__ = ["parameterize", "product", "product_dict"]

_LONGEST_VALUE = 100


def product(parameter: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """Return a dictionary for each way to choose one value under every key."""
    return product_dict(*([{key: value} for value in parameter[key]] for key in sorted(parameter)))


def product_dict(*parameters: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Return the union for each way to choose one dictionary from every list."""
    return [dict(item for part in parts for item in part.items()) for parts in itertools.product(*parameters)]


def _label(number: int, attributes: Mapping[str, Any]) -> str:
    shown = (
        f"{key}={str(getattr(value, '__name__', '') or repr(value))[:_LONGEST_VALUE]}"
        for key, value in sorted(attributes.items())
    )
    return f"_param_{number}_{{{', '.join(shown)}}}"


def parameterize(*params: Mapping[str, Any], _ids: bool = True) -> Callable[[type], Any]:
    """Run a class's tests once for each dictionary, whose items are then attributes of `self`.

    A subclass of `unittest.TestCase` is replaced in its module by a class for each. Any other needs pytest.
    """

    def decorate(base: type) -> type | None:
        labels = [_label(number, case) if _ids else str(number) for number, case in enumerate(params)]
        if not issubclass(base, unittest.TestCase):
            return _for_pytest(base, params, labels)
        for label, case in zip(labels, params, strict=True):
            members = {key: staticmethod(v) if isinstance(v, types.FunctionType) else v for key, v in case.items()}
            subclass = type(base.__name__ + label, (base,), {**members, "__module__": base.__module__})
            setattr(sys.modules[base.__module__], subclass.__name__, subclass)
        return None

    return decorate


def _for_pytest(base: type, cases: Iterable[Mapping[str, Any]], labels: list[str]) -> type:
    pytest = importlib.import_module("pytest")
    if hasattr(base, "_take_parameters"):
        raise RuntimeError(f"{base.__name__} is parameterized already: combine the lists with product_dict")

    @pytest.fixture(autouse=True)
    def _take_parameters(self: object, _parameters: Mapping[str, Any]) -> None:
        vars(self).update(_parameters)

    # The name sorts first, so that the attributes are there for the class's own fixtures.
    subclass = type(base.__name__, (base,), {"_take_parameters": _take_parameters, "__module__": base.__module__})
    return pytest.mark.parametrize("_parameters", list(cases), ids=labels)(subclass)
