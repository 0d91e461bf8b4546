"""Trading computation for memory: values for the backward pass are dropped, and computed again when it needs them."""

import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from rocarray import rocm
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import current_device
from rocarray.nn._autograd.graph import Inputs, Saved, modes
from rocarray.nn._autograd.modes import Fixed, current_modes
from rocarray.nn._autograd.tracking import values
from rocarray.random._draws import Source, reserving_by

_Result = TypeVar("_Result")


def _form(saved: Saved) -> list[Any]:
    return [(item.shape, item.dtype) for item in saved.unpack("checkpoint") if isinstance(item, ndarray)]


def _arrays_in(value: Any) -> Iterator[ndarray]:
    if isinstance(value, ndarray):
        yield values(value)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays_in(item)


def _diverged() -> RuntimeError:
    return RuntimeError(
        "checkpoint: the function did other work when it was run again for the backward pass. It must depend only on "
        "its arguments, its parameters and rocarray's random numbers."
    )


class _Dropped:
    """Stands in a node for the values that it saved."""

    __slots__ = ("__weakref__", "call", "form", "saved")

    def __init__(self, call: "_Call", form: list[Any]) -> None:
        self.call, self.form = call, form
        self.saved: Any = None

    def unpack(self, name: str) -> tuple[Any, ...]:
        if self.saved is None:
            self.call.repeat()
        return self.saved.unpack(name)


class _Collector:
    """Gathers what the second run saves."""

    def __init__(self) -> None:
        self.found: list[Saved] = []
        self.inputs = Inputs()  # the first run has met them already

    def trade(self, saved: Saved) -> Saved:
        self.found.append(saved)
        return saved


class _Call:
    """A call that can be made again, with the modes, the current device and the random numbers that it first had."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords
        self.modes, self.device = current_modes(), current_device()
        self.dropped: list[weakref.ref[_Dropped]] = []  # a node that is freed frees its values too
        self.draws: list[tuple[int, tuple[int, int]]] = []
        self.given, self.inputs = Inputs(), Inputs()  # the arguments, which not even the call may change, and the rest
        self.given.add(_arrays_in((arguments, keywords)))
        self.given.close()

    def trade(self, saved: Saved) -> _Dropped:
        self.inputs.add(saved.unpack("checkpoint"))
        dropped = _Dropped(self, _form(saved))
        self.dropped.append(weakref.ref(dropped))
        return dropped

    def run(self) -> Any:
        def note(reserve: Callable[[Source, int], tuple[int, int]], source: Source, count: int) -> tuple[int, int]:
            self.draws.append((count, reserve(source, count)))
            return self.draws[-1][1]

        with self.modes, Fixed(stash=self), reserving_by(note):
            result = self.function(*self.arguments, **self.keywords)
        self.inputs.close(_arrays_in(result))
        if modes().stash is not None:
            modes().stash.inputs.merge(self.inputs)
        return result

    def repeat(self) -> None:
        collector, draws = _Collector(), iter(self.draws)

        def replay(_: Any, source: Source, count: int) -> tuple[int, int]:
            first_count, position = next(draws, (-1, (0, 0)))
            if first_count != count:
                raise _diverged()
            return position

        if self.given.have_changed() or self.inputs.have_changed():
            raise RuntimeError(
                "backward: an array that checkpoint would compute from again has since been changed in place. It is an "
                "argument of the function, a parameter, or another array that the function read. Change a copy instead."
            )
        with rocm.device(self.device), self.modes, Fixed(stash=collector), reserving_by(replay):
            self.function(*self.arguments, **self.keywords)
        if len(collector.found) != len(self.dropped):
            raise _diverged()
        for reference, saved in zip(self.dropped, collector.found, strict=True):
            if (dropped := reference()) is not None:
                if dropped.form != _form(saved):
                    raise _diverged()
                dropped.saved = saved


def checkpoint(function: Callable[..., _Result], /, *arguments: Any, **keywords: Any) -> _Result:
    """Return `function(*arguments, **keywords)`, keeping only the arguments for the backward pass.

    That pass calls the function again, with the same random numbers and autocast. Any other effect happens twice.
    """
    for option in ("use_reentrant", "preserve_rng_state"):  # PyTorch's, which choose among its ways to do this
        keywords.pop(option, None)
    if not modes().recording:
        return function(*arguments, **keywords)
    return _Call(function, arguments, keywords).run()
