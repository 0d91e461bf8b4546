"""Decorators that call a test with `xp=numpy` and with this package, and compare what the calls return or raise."""

import functools
import importlib
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy

import rocarray
from rocarray import cuda_compat
from rocarray._core.caller import warn
from rocarray.cuda_compat._names import own_name
from rocarray.cuda_compat.testing import _assertions as assertions
from rocarray.cuda_compat.testing._supplying import Decorator, Test, skips, supplying

__all__ = [
    "numpy_cupy_allclose",
    "numpy_cupy_array_almost_equal",
    "numpy_cupy_array_almost_equal_nulp",
    "numpy_cupy_array_equal",
    "numpy_cupy_array_less",
    "numpy_cupy_array_list_equal",
    "numpy_cupy_array_max_ulp",
    "numpy_cupy_equal",
    "numpy_cupy_raises",
]

# Two errors are alike if they are instances of the same ones among these.
_ERROR_CLASSES = (
    AttributeError,
    DeprecationWarning,
    IndexError,
    NotImplementedError,
    TypeError,
    ValueError,
    numpy.exceptions.AxisError,
    numpy.linalg.LinAlgError,
)

Check = Callable[[Any, Any], object]


class _Outcome(NamedTuple):
    value: Any = None
    error: BaseException | None = None


def _attempt(call: Callable[[], Any]) -> _Outcome:
    caught: tuple[type[BaseException], ...] = (Exception, *skips())
    try:
        return _Outcome(call())
    except caught as error:
        if error.__traceback__ is None or error.__traceback__.tb_next is None:  # the test was not even entered
            raise
        return _Outcome(error=error)


def _compare_errors(ours: BaseException | None, theirs: BaseException | None, accepted: Any) -> None:
    __tracebackhide__ = True
    if isinstance(ours, skips()) and isinstance(theirs, skips()):
        if (type(ours), ours.args) != (type(theirs), theirs.args):
            raise AssertionError(f"Both numpy and cupy were skipped, but differently: {theirs!r} and {ours!r}")
        raise theirs
    if ours is None and theirs is None:
        raise AssertionError("Both cupy and numpy are expected to raise errors, and neither did")
    if ours is None or theirs is None:
        raise AssertionError(f"Only {'cupy' if ours else 'numpy'} raises error: {ours or theirs!r}") from ours or theirs
    both = f"cupy {ours!r}, numpy {theirs!r}"
    if any(isinstance(ours, kind) != isinstance(theirs, kind) for kind in _ERROR_CLASSES):
        raise AssertionError(f"Different types of errors occurred: {both}") from ours
    accepted = Exception if accepted is True else accepted or ()
    if not (isinstance(ours, accepted) and isinstance(theirs, accepted)):
        raise AssertionError(f"Both cupy and numpy raise exceptions: {both}") from ours


def _comparing(
    compare: Callable[[Any, Any, Callable[..., Any]], None] | None,
    name: str,
    accept_error: Any,
    sp_name: str | None,
    scipy_name: str | None,
) -> Decorator:
    """`compare` gets both results and the test, bound to its arguments. Without it, both calls must raise."""

    def modules(xp: ModuleType, scipy: str) -> dict[str, ModuleType]:
        wanted = ((sp_name, f"{scipy}.sparse"), (scipy_name, scipy))
        return {name: xp, **{key: importlib.import_module(module) for key, module in wanted if key}}

    def decorate(test: Test) -> Test:
        @supplying(test, name, sp_name or "", scipy_name or "")
        def run(*args: Any, **keywords: Any) -> None:
            __tracebackhide__ = True
            call = functools.partial(test, *args, **keywords, **modules(cuda_compat, own_name("cupyx.scipy")))
            ours, theirs = _attempt(call), _attempt(functools.partial(call, **modules(numpy, "scipy")))
            if compare is None or ours.error or theirs.error:
                _compare_errors(ours.error, theirs.error, accept_error)
            else:
                compare(ours.value, theirs.value, call)

        return run

    return decorate


def _several(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def _as_arrays(ours: Any, theirs: Any) -> tuple[Any, Any]:
    if hasattr(ours, "toarray") and hasattr(theirs, "toarray"):
        return ours.toarray(), theirs.toarray()
    if isinstance(ours, rocarray.poly1d) and isinstance(theirs, numpy.poly1d) and ours.variable == theirs.variable:
        return ours.coeffs, theirs.coeffs
    if isinstance(ours, rocarray.ndarray) and isinstance(theirs, numpy.ndarray | numpy.generic):
        return ours, theirs
    if rocarray.isscalar(ours) and numpy.isscalar(theirs):
        return cuda_compat.asnumpy(ours), numpy.asarray(theirs)
    raise AssertionError(f"the results differ in type: cupy {type(ours)}, numpy {type(theirs)}")


def _defined_elements(call: Any, results: list[Any]) -> list[Any]:
    """Return what to compare of each result: casting a negative number to an unsigned type has no one answer."""
    types = {name: numpy.dtype(value) for name, value in call.keywords.items() if _is_number_type(value)}
    kinds = {dtype.kind for dtype in types.values()}
    if not ("u" in kinds and kinds & {"i", "f"} and any(result.dtype.kind == "u" for result in results)):
        return [...] * len(results)
    signed = _several(call(**{name: numpy.dtype(t.char.lower()).type for name, t in types.items() if t.kind == "u"}))
    pairs = zip(results, signed, strict=True)
    return [cuda_compat.asnumpy(twin) >= 0 if result.dtype.kind == "u" else ... for result, twin in pairs]


def _is_number_type(value: Any) -> bool:
    return isinstance(value, numpy.dtype) or (isinstance(value, type) and issubclass(value, numpy.number))


def _each_array(check: Check, type_check: bool, contiguous_check: bool = False) -> Callable[..., None]:
    def compare(our_result: Any, their_result: Any, call: Any) -> None:
        __tracebackhide__ = True
        if our_result is None or their_result is None:
            raise AssertionError("the test must return what is to be compared")
        assertions.assert_array_equal(len(_several(our_result)), len(_several(their_result)), "the number of results")
        pairs = list(map(_as_arrays, _several(our_result), _several(their_result)))
        for ours, theirs in pairs:
            if type_check and ours.dtype != theirs.dtype:
                raise AssertionError(
                    f"ndarrays of different dtypes are returned.\ncupy: {ours.dtype}\nnumpy: {theirs.dtype}"
                )
            if ours.shape != theirs.shape:
                raise AssertionError(f"the results differ in shape: cupy {ours.shape}, numpy {theirs.shape}")
            for flag in ("c_contiguous", "f_contiguous") if contiguous_check else ():
                if getattr(theirs.flags, flag) and not getattr(ours.flags, flag):
                    raise AssertionError(f"The state of {flag} flag is false for cupy, and true for numpy")
        for (ours, theirs), defined in zip(pairs, _defined_elements(call, [ours for ours, _ in pairs]), strict=True):
            if defined is ...:
                check(ours, theirs)
            else:
                check(cuda_compat.asnumpy(ours)[defined], numpy.asarray(theirs)[defined])

    return compare


def _tolerance(given: Any, dtype: numpy.dtype) -> float:
    if not isinstance(given, Mapping):
        return given
    if (found := given.get(dtype.type, given.get("default"))) is None:
        raise TypeError(f"numpy_cupy_allclose has no tolerance for {dtype}, and no 'default'")
    return found


def numpy_cupy_allclose(
    rtol: Any = 1e-7,
    atol: Any = 0,
    err_msg: str = "",
    verbose: bool = True,
    name: str = "xp",
    type_check: bool = True,
    accept_error: Any = False,
    sp_name: str | None = None,
    scipy_name: str | None = None,
    contiguous_check: bool = True,
) -> Decorator:
    """Compare with `assert_allclose`. A tolerance may be a dictionary by scalar type, with a "default"."""
    for table in (tolerance for tolerance in (rtol, atol) if isinstance(tolerance, Mapping)):
        if not type_check or not all(isinstance(key, type) or key == "default" for key in table):
            raise TypeError("a dictionary of tolerances needs type_check, and keys that are scalar types or 'default'")

    def check(ours: Any, theirs: Any) -> None:
        limits = _tolerance(rtol, ours.dtype), _tolerance(atol, ours.dtype)
        assertions.assert_allclose(ours, theirs, *limits, err_msg=err_msg, verbose=verbose)

    return _comparing(_each_array(check, type_check, contiguous_check), name, accept_error, sp_name, scipy_name)


def _decorator_for(assertion: Callable[..., Any], *own: str, last: tuple[str, ...] = ()) -> Callable[..., Decorator]:
    """Return a maker of decorators whose parameters are the assertion's `own`, the common ones, and its `last`."""
    common = {"name": "xp", "type_check": True, "accept_error": False, "sp_name": None, "scipy_name": None}
    order = [*own, *common, *last]

    def make(*args: Any, **keywords: Any) -> Decorator:
        if len(args) > len(order) or not keywords.keys() <= set(order[len(args) :]):
            raise TypeError(f"{make.__name__} takes each of these at most once: {', '.join(order)}")
        given: dict[str, Any] = {**common, **dict(zip(order, args, strict=False)), **keywords}
        check = functools.partial(assertion, **{key: value for key, value in given.items() if key not in common})
        compare = _each_array(check, given["type_check"])
        return _comparing(compare, given["name"], given["accept_error"], given["sp_name"], given["scipy_name"])

    make.__name__ = make.__qualname__ = assertion.__name__.replace("assert", "numpy_cupy")
    make.__doc__ = f"Compare with `{assertion.__name__}`. The parameters are {', '.join(order)}."
    return make


numpy_cupy_array_almost_equal = _decorator_for(assertions.assert_array_almost_equal, "decimal", "err_msg", "verbose")
numpy_cupy_array_almost_equal_nulp = _decorator_for(assertions.assert_array_almost_equal_nulp, "nulp")
numpy_cupy_array_max_ulp = _decorator_for(assertions.assert_array_max_ulp, "maxulp", "dtype")
numpy_cupy_array_equal = _decorator_for(assertions.assert_array_equal, "err_msg", "verbose", last=("strides_check",))
numpy_cupy_array_less = _decorator_for(assertions.assert_array_less, "err_msg", "verbose")


def numpy_cupy_array_list_equal(
    err_msg: str = "", verbose: bool = True, name: str = "xp", sp_name: str | None = None, scipy_name: str | None = None
) -> Decorator:
    """Compare with `assert_array_equal`, whatever the dtypes."""
    warn("numpy_cupy_array_list_equal is deprecated: use numpy_cupy_array_equal", DeprecationWarning)
    return numpy_cupy_array_equal(err_msg, verbose, name, False, False, sp_name, scipy_name)


def numpy_cupy_equal(name: str = "xp", sp_name: str | None = None, scipy_name: str | None = None) -> Decorator:
    """Compare with `==`."""

    def compare(ours: Any, theirs: Any, call: Any) -> None:
        if ours != theirs:
            raise AssertionError(f"Results are not equal:\ncupy: {ours}\nnumpy: {theirs}")

    return _comparing(compare, name, False, sp_name, scipy_name)


def numpy_cupy_raises(
    name: str = "xp", sp_name: str | None = None, scipy_name: str | None = None, accept_error: Any = Exception
) -> Decorator:
    """Require both calls to raise alike."""
    warn("numpy_cupy_raises is deprecated: use pytest.raises", DeprecationWarning)
    return _comparing(None, name, accept_error, sp_name, scipy_name)
