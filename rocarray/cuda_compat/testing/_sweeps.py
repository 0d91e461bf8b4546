"""Decorators that call a test once for each of several dtypes, orders or axes."""

import itertools
import os
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy

from rocarray.cuda_compat.testing._supplying import Decorator, Test, skips, supplying

__all__ = [
    "for_CF_orders",
    "for_all_dtypes",
    "for_all_dtypes_combination",
    "for_complex_dtypes",
    "for_contiguous_axes",
    "for_dtypes",
    "for_dtypes_combination",
    "for_float_dtypes",
    "for_int_dtypes",
    "for_int_dtypes_combination",
    "for_orders",
    "for_signed_dtypes",
    "for_signed_dtypes_combination",
    "for_unsigned_dtypes",
    "for_unsigned_dtypes_combination",
]

_SIGNED, _UNSIGNED = "bhilq", "BHILQ"


def _sweeping(names: Sequence[str], cases: Callable[[dict[str, Any]], Iterable[Sequence[Any]]]) -> Decorator:
    """`cases` gives the values for the names, from the test's other keywords. A test is skipped if every case is."""

    def decorate(test: Test) -> Test:
        @supplying(test, *names)
        def run(*args: Any, **keywords: Any) -> None:
            __tracebackhide__ = True
            skipped, ran = None, False
            for values in cases(keywords):
                case = dict(zip(names, values, strict=True))
                try:
                    test(*args, **{**keywords, **case})
                    ran = True
                except skips() as reason:
                    skipped = reason
                except Exception as error:
                    error.add_note(f"with {', '.join(f'{name}={value!r}' for name, value in case.items())}")
                    raise
            if skipped is not None and not ran:
                raise skipped

        return run

    return decorate


def _types(characters: str, no_float16: bool = False, no_bool: bool = False, no_complex: bool = False) -> list[type]:
    unwanted = "e" * no_float16 + "?" * no_bool + "FD" * no_complex
    return [numpy.dtype(character).type for character in characters if character not in unwanted]


def for_dtypes(dtypes: Iterable[Any], name: str = "dtype") -> Decorator:
    """Pass each of these as a scalar type."""
    cases = [[numpy.dtype(dtype).type] for dtype in dtypes]
    return _sweeping([name], lambda _: cases)


def for_all_dtypes(
    name: str = "dtype", no_float16: bool = False, no_bool: bool = False, no_complex: bool = False
) -> Decorator:
    """Pass every float, integer and complex type, and bool."""
    return for_dtypes(_types(f"dfe{_SIGNED}{_UNSIGNED}?FD", no_float16, no_bool, no_complex), name)


def for_float_dtypes(name: str = "dtype", no_float16: bool = False) -> Decorator:
    """Pass every real floating type."""
    return for_dtypes(_types("dfe", no_float16), name)


def for_signed_dtypes(name: str = "dtype") -> Decorator:
    """Pass every signed integer type."""
    return for_dtypes(_SIGNED, name)


def for_unsigned_dtypes(name: str = "dtype") -> Decorator:
    """Pass every unsigned integer type."""
    return for_dtypes(_UNSIGNED, name)


def for_int_dtypes(name: str = "dtype", no_bool: bool = False) -> Decorator:
    """Pass every integer type, and bool."""
    return for_dtypes(_types(f"{_SIGNED}{_UNSIGNED}?", no_bool=no_bool), name)


def for_complex_dtypes(name: str = "dtype") -> Decorator:
    """Pass both complex types."""
    return for_dtypes("FD", name)


def for_dtypes_combination(
    types: Iterable[Any], names: Sequence[str] = ("dtype",), full: bool | None = None
) -> Decorator:
    """Pass a type for each name: every combination if `full`, or else each type for all names, and a seeded mixture.

    `full` is by default the environment's `CUPY_TEST_FULL_COMBINATION`.
    """
    choices = list(types)
    if len(choices) == len(names) == 1:
        return for_dtypes(choices, names[0])
    if os.environ.get("CUPY_TEST_FULL_COMBINATION", "0") != "0" if full is None else full:
        cases = list(itertools.product(choices, repeat=len(names)))
    else:
        shuffler = random.Random(" ".join(names))
        mixed = zip(*(shuffler.sample(choices, len(choices)) for _ in names), strict=True)
        cases = list(dict.fromkeys([*((choice,) * len(names) for choice in choices), *mixed]))
    return _sweeping(names, lambda _: cases)


def for_all_dtypes_combination(
    names: Sequence[str] = ("dtype",),
    no_float16: bool = False,
    no_bool: bool = False,
    full: bool | None = None,
    no_complex: bool = False,
) -> Decorator:
    """Pass combinations of the types of `for_all_dtypes`."""
    return for_dtypes_combination(_types(f"dfe{_SIGNED}{_UNSIGNED}?FD", no_float16, no_bool, no_complex), names, full)


def for_signed_dtypes_combination(names: Sequence[str] = ("dtype",), full: bool | None = None) -> Decorator:
    """Pass combinations of signed integer types."""
    return for_dtypes_combination(_types(_SIGNED), names, full)


def for_unsigned_dtypes_combination(names: Sequence[str] = ("dtype",), full: bool | None = None) -> Decorator:
    """Pass combinations of unsigned integer types."""
    return for_dtypes_combination(_types(_UNSIGNED), names, full)


def for_int_dtypes_combination(
    names: Sequence[str] = ("dtype",), no_bool: bool = False, full: bool | None = None
) -> Decorator:
    """Pass combinations of integer types and bool."""
    return for_dtypes_combination(_types(f"{_SIGNED}{_UNSIGNED}?", no_bool=no_bool), names, full)


def for_orders(orders: Iterable[Any], name: str = "order") -> Decorator:
    """Pass each of these."""
    cases = [[order] for order in orders]
    return _sweeping([name], lambda _: cases)


def for_CF_orders(name: str = "order") -> Decorator:
    """Pass each way to ask for C or Fortran order."""
    return for_orders([None, "C", "F", "c", "f"], name)


def for_contiguous_axes(name: str = "axis") -> Decorator:
    """Pass each tuple of axes that is one block of memory, given the test's keywords `shape` and `order`."""

    def cases(keywords: dict[str, Any]) -> list[list[tuple[int, ...]]]:
        axes = tuple(range(len(keywords["shape"])))
        if keywords["order"] not in ("C", "c", "F", "f"):
            raise ValueError(f"for_contiguous_axes needs the order 'C' or 'F', not {keywords['order']!r}")
        return [[axes[axis:] if keywords["order"] in "Cc" else axes[: axis + 1]] for axis in axes]

    return _sweeping([name], cases)
