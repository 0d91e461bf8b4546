"""Gives an operand that is of a subclass its say in a call and in the type of the results, by NumPy's rules."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from rocarray._core import foreign
from rocarray._core.caller import warn
from rocarray._core.construction import is_scalar
from rocarray._core.subclassing import any_derived, as_type_of, dispatcher, foremost, plain
from rocarray._core.ufuncs import promotion
from rocarray._core.upcalls import ROUTINES

_Routine = TypeVar("_Routine", bound=Callable[..., Any])
_METHOD_DEFAULTS = {"axis": 0, "dtype": None, "keepdims": False, "initial": None, "where": True}
_signature = functools.cache(inspect.signature)


def _call_hook(wrapper: Any, result: Any, context: Any, return_scalar: bool) -> Any:
    hook, arguments = wrapper.__array_wrap__, (result, context, return_scalar)
    try:
        return hook(*arguments)
    except TypeError:
        parameters = inspect.signature(hook).parameters.values()
        if len(parameters) >= len(arguments) or any(each.kind is each.VAR_POSITIONAL for each in parameters):
            raise
    warn("__array_wrap__ must accept context and return_scalar arguments (positionally)", DeprecationWarning)
    return hook(*arguments[: len(parameters)])


def wrap(result: Any, inputs: Iterable[object], out: Any = None, context: Any = None) -> Any:
    """Pass one result through the `__array_wrap__` of `out`, if that was given, or else of the foremost input."""
    if out is not None and out is not Ellipsis:
        return _call_hook(out, out, context, False) if any_derived([out]) else result
    wrapper = foremost(inputs)
    if wrapper is None:
        return result
    if result.ndim:
        return _call_hook(wrapper, result, context, False)
    return _call_hook(wrapper, result[...], context, out is None)  # a subclass has 0-d arrays in place of scalars


def wrap_call(ufunc: Any, inputs: tuple, outs: tuple, results: Any, subok: bool, scalars: bool = True) -> Any:
    """`wrap` what a call of `ufunc` returned. `outs` has an array or None for each output."""
    if len(outs) == 1 and outs[0] is None and subok and scalars:
        return wrap(results, inputs, None, (ufunc, inputs, 0))
    operands = inputs + outs if any(out is not None for out in outs) else inputs
    wrapped = tuple(
        wrap(result, inputs if subok else (), out if scalars else ..., (ufunc, operands, place))
        for place, (result, out) in enumerate(zip(results if len(outs) > 1 else [results], outs, strict=True))
    )
    return wrapped if len(outs) > 1 else wrapped[0]


def call_method(compute: Callable[..., Any], name: str, method: str, *inputs: Any, **keywords: Any) -> Any:
    """Offer a ufunc's method to operands that override it, or else wrap `compute(name, *inputs, **keywords)`."""
    out = keywords["out"]
    out = out[0] if isinstance(out, tuple) and len(out) == 1 else out
    if owners := foreign.claimants((*inputs, out, keywords.get("where"))):
        given = {key: value for key, value in keywords.items() if value is not _METHOD_DEFAULTS.get(key, value)}
        if out is not None and out is not Ellipsis:
            given["out"] = (out,)
        return foreign.delegate(owners, promotion.model(name), method, inputs, given)
    result = compute(name, *inputs, **keywords)
    return wrap(result, inputs[:1], out) if any_derived((inputs[0], out)) else result


def _call_keeping_type(routine: Any, names: tuple[str, ...], scalars: bool, arguments: tuple, keywords: dict) -> Any:
    result = routine(*arguments, **keywords)
    call = _signature(routine).bind(*arguments, **keywords)
    call.apply_defaults()
    parent = foremost([call.arguments[name] for name in names])
    if parent is None or not call.arguments.get("subok", True) or call.arguments.get("out") is not None:
        return result
    if type(result) in (list, tuple):
        return type(result)(as_type_of(part, parent) for part in result)
    return as_type_of(result[...] if scalars and is_scalar(result) else result, parent)


def keeps_type(*names: str, scalars: bool = False) -> Callable[[_Routine], _Routine]:
    """Decorate a routine whose results have the type of the foremost of the named arguments, unless `subok` is false.

    With `scalars`, a scalar becomes a 0-d array of that type, as it does in the routines that NumPy builds on ufuncs.
    """

    def decorate(routine: _Routine) -> _Routine:
        for_subclasses = functools.partial(_call_keeping_type, routine, names, scalars)
        return cast(_Routine, functools.update_wrapper(dispatcher(routine, for_subclasses), routine))

    return decorate


def _call_own_method(routine: Any, arguments: tuple, keywords: dict) -> Any:
    name, signature = routine.__name__, _signature(routine)
    given = signature.bind(*arguments, **keywords).arguments
    array = given.pop("a")
    if not any_derived([array]) or getattr(type(array), name) is getattr(type(plain(array)), name):
        return routine(*arguments, **keywords)
    others = [each for each in signature.parameters.values() if each.name != "a"]
    required = [given.pop(each.name) for each in others if each.default is each.empty]
    defaults = {
        each.name: each.default
        for each in others
        if each.default is not each.empty and each.kind is not each.KEYWORD_ONLY
    }
    return getattr(array, name)(*required, **defaults | given)


def also_a_method(routine: _Routine) -> _Routine:
    """Decorate a routine that serves the arrays' method of its name, and that calls a subclass's own if `a` has one."""
    ROUTINES[f"ndarray.{routine.__name__}"] = routine
    for_subclasses = functools.partial(_call_own_method, routine)
    return cast(_Routine, functools.update_wrapper(dispatcher(routine, for_subclasses), routine))
