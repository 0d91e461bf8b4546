"""Switches for the recording of gradients. Each thread has its own."""

import functools
import inspect
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from rocarray.nn._autograd.graph import modes

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Setting:
    """A context and decorator that sets some of the calling thread's modes, and then restores them."""

    def __init__(self) -> None:
        self._earlier: dict[int, list[dict[str, Any]]] = {}  # by thread: one decorator may serve several, and nest

    def _choices(self) -> dict[str, Any]:
        raise NotImplementedError

    def __enter__(self) -> None:
        current, choices = modes(), self._choices()
        self._earlier.setdefault(threading.get_ident(), []).append({name: getattr(current, name) for name in choices})
        for name, value in choices.items():
            setattr(current, name, value)

    def __exit__(self, *exception: object) -> None:
        current, thread = modes(), threading.get_ident()
        for name, value in self._earlier[thread].pop().items():
            setattr(current, name, value)
        if not self._earlier[thread]:
            del self._earlier[thread]

    def __call__(self, function: _Function) -> _Function:
        def call(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generate(*arguments: Any, **keywords: Any) -> Any:
            generator = function(*arguments, **keywords)
            resume, given = generator.send, None
            while True:  # the setting holds while the generator runs, and not while its consumer does
                try:
                    with self:
                        item = resume(given)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, given = generator.send, (yield item)
                except BaseException as error:
                    resume, given = generator.throw, error

        return cast(_Function, functools.wraps(function)(generate if inspect.isgeneratorfunction(function) else call))


class Fixed(Setting):
    """A Setting whose choices are known beforehand."""

    def __init__(self, **choices: Any) -> None:
        super().__init__()
        self._fixed = choices

    def _choices(self) -> dict[str, Any]:
        return self._fixed


class no_grad(Fixed):
    """A context and decorator in which no gradient is recorded on the calling thread."""

    def __init__(self) -> None:
        super().__init__(recording=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


class enable_grad(Fixed):
    """A context and decorator in which gradients are recorded, even inside `no_grad`."""

    def __init__(self) -> None:
        super().__init__(recording=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


class set_grad_enabled(Fixed):
    """Turn recording on or off: from now on if it is simply called, or for a while as a context or decorator."""

    def __init__(self, mode: bool) -> None:
        super().__init__(recording=bool(mode))
        self._before_call: bool | None = modes().recording
        modes().recording = bool(mode)

    def __reduce__(self) -> tuple[Any, ...]:
        return enable_grad if self._fixed["recording"] else no_grad, ()  # to open a pickle must not switch the mode

    def _undo_call(self) -> None:
        if self._before_call is not None:
            modes().recording, self._before_call = self._before_call, None

    def __enter__(self) -> None:
        self._undo_call()
        super().__enter__()

    def __call__(self, function: _Function) -> _Function:
        self._undo_call()
        return super().__call__(function)


def is_grad_enabled() -> bool:
    """Return whether the calling thread records gradients."""
    return modes().recording


def current_modes() -> Setting:
    """Return a context that brings back this thread's present grad mode and autocast, later or on another thread."""
    now = modes()
    return Fixed(
        recording=now.recording, narrow_on_gpus=now.narrow_on_gpus, narrow_on_cpu=now.narrow_on_cpu, casts=None
    )
