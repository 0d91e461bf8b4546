"""Rewrite docs/coverage.md from the names in rocarray and in the installed NumPy."""

import functools
from pathlib import Path
from typing import Any

import numpy

import rocarray

PAGE = Path(__file__).resolve().parents[1] / "docs" / "coverage.md"
RELEASE = "NumPy " + ".".join(numpy.__version__.split(".")[:2])

_SERIES = ("polynomial", "chebyshev", "legendre", "laguerre", "hermite", "hermite_e", "polyutils")
NAMESPACES = (
    *("", "ndarray", "ufunc", "linalg", "fft", "random", "random.Generator", "random.RandomState", "emath"),
    *("polynomial", *(f"polynomial.{name}" for name in _SERIES), "lib", "lib.stride_tricks", "testing"),
)

# Why a name is left out. One that is not here is reported as missing.
REASONS = {
    "Text, dates, records, objects and extended precision": """
        char strings character flexible datetime_as_string datetime_data isnat busday_count busday_offset
        busdaycalendar is_busday rec recarray record fromregex frompyfunc float128 complex256
    """,
    "Other array classes": "asmatrix bmat matrix ma memmap",
    "Host memory and loops over it": "ctypes ctypeslib nditer nested_iters getbufsize setbufsize Arrayterator",
    "Floating-point flags": "geterrcall seterrcall",
    "Sequential generators": "MT19937 PCG64 PCG64DXSM SFC64",
    "NumPy's own tools": """
        core f2py info show_runtime test typename add_docstring add_newdoc array_utils format introspect mixins npyio
        tracemalloc_domain assert_array_compare assert_no_gc_cycles
    """,
}
MISSING = "**Missing**"


def _find(module: Any, namespace: str) -> Any:
    return functools.reduce(getattr, filter(None, namespace.split(".")), module)


def _public(owner: Any) -> list[str]:
    return sorted({name for name in getattr(owner, "__all__", dir(owner)) if not name.startswith("_")})


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _row(namespace: str) -> str:
    model, ours = _find(numpy, namespace), _find(rocarray, namespace)
    wanted = [name for name in _public(model) if namespace != "testing" or name.startswith("assert_")]
    absent = [name for name in wanted if not hasattr(ours, name)]
    groups = {reason: [name for name in absent if name in names.split()] for reason, names in REASONS.items()}
    groups[MISSING] = [name for name in absent if not any(name in names for names in groups.values())]
    left_out = "<br>".join(f"{reason}: {_listed(names)}" for reason, names in groups.items() if names)
    added = _listed([name for name in _public(ours) if name not in dir(model)])
    title = f"`{namespace}`" if namespace else "top level"
    return f"| {title} | {len(wanted) - len(absent)} of {len(wanted)} | {left_out} | {added} |"


def page() -> str:
    """Return the text that coverage.md should have."""
    introduction = f"""\
# Coverage of NumPy

The public names of {RELEASE} that rocarray has, and every one that it leaves out. For `testing`, only the assertions
are counted. How the names that are here behave is in [Differences from NumPy](differences.md).
`python scripts/update_coverage.py` writes this page from the code.

| namespace | names | left out, by kind | added |
| --- | --- | --- | --- |
"""
    return introduction + "".join(_row(namespace) + "\n" for namespace in NAMESPACES)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
