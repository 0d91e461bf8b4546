"""What autograd says when it cannot give a right gradient."""

import sys
from collections.abc import Iterator
from types import FrameType

_SHOWING = frozenset(("printing", "formatting", "files", "devices", "testing"))
_TRAINING = frozenset(("nn", "amp", "optim", "parallel", "distributed"))


def _routine_frames() -> Iterator[tuple[list[str], str]]:
    """The module and function of each call, from the inside out, within the routine that the user or a layer called."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        path = frame.f_globals.get("__name__", "").split(".")
        if path[0] == "rocarray" and "_autograd" not in path:
            if _TRAINING.intersection(path):
                return
            yield path, frame.f_code.co_name
        elif path[0] not in ("rocarray", "numpy", "copy"):
            return
        frame = frame.f_back


def _running_routine() -> str | None:
    names = [name for path, name in _routine_frames() if "_core" not in path and not name.startswith(("_", "<"))]
    return names[-1] if names else None


class Sealed:
    """The `failure` of a sealed buffer. Each use of a failed buffer raises a copy, which can thus name its cause."""

    def __copy__(self) -> RuntimeError:
        return no_derivative(_running_routine() or "this operation")


def check_reader() -> None:
    """Raise if a routine is reading a tensor to compute with it on the host, rather than to show or store it."""
    modules = {part for path, _ in _routine_frames() for part in path}
    if modules and not modules & _SHOWING:
        raise no_derivative(f"this argument of {_running_routine() or 'the operation'}")


def no_derivative(name: str) -> RuntimeError:
    """A tensor that requires a gradient has reached code that would lose it."""
    return RuntimeError(
        f"{name} has no derivative, and was given a tensor that requires a gradient. If none is "
        "wanted here, pass tensor.detach() or use nn.no_grad(). To supply one, write an nn.Function."
    )


def plain_target() -> RuntimeError:
    """A tensor that requires a gradient is being written into an array that cannot carry it."""
    if routine := _running_routine():
        return no_derivative(f"{routine}, which writes into a plain array,")
    return RuntimeError(
        "a tensor that requires a gradient cannot be written into a plain or an integer array, which would lose it. "
        "Write `a = a + t` for `a += t`, make the target a floating-point nn.Tensor, or write tensor.detach()."
    )


def complex_result(name: str) -> RuntimeError:
    """A recorded operation has left the real numbers."""
    name = _running_routine() or name
    return RuntimeError(f"{name} has no derivative when its result is complex: gradients are of real tensors only")


def outdated(name: str) -> RuntimeError:
    """A tensor's record no longer describes its values."""
    return RuntimeError(
        f"this result of {name} has been changed in place through another view of its memory, which its derivative "
        "does not account for. Change a copy, or assign to the tensor itself, as in t[i] = x. A raw kernel counts as "
        "writing to each pointer that is not const."
    )


def leaf_changed() -> RuntimeError:
    """A leaf is the target of a recorded operation."""
    return RuntimeError(
        "a leaf that requires a gradient, or a view of one, cannot be changed in place while gradients are recorded. "
        "Change a copy, or use nn.no_grad()."
    )


def element_changed() -> RuntimeError:
    """A method that works in place has been given what PyTorch would have made a view."""
    return RuntimeError(
        "a single element such as t[0] is a copy, as in NumPy, so changing it in place would not change t. "
        "Assign to t[0], or use the view t[0, ...]."
    )


def leaf_replaced() -> RuntimeError:
    """A gradient no longer fits its leaf."""
    return RuntimeError("backward: a leaf's shape, type or device has changed since the result was computed from it")


def shared_target() -> RuntimeError:
    """A tensor would begin to require a gradient, and its other views would not."""
    return RuntimeError(
        "a tensor that requires a gradient cannot be written into one that requires none and shares its memory with "
        "another array, which would lose it. Write to a copy, and write `t[i] = t[i] + x` for `t[i] += x`."
    )


def hidden_input(name: str) -> RuntimeError:
    """A Function has used a tensor of which its `backward` cannot know."""
    return RuntimeError(
        f"{name}.forward used a tensor that requires a gradient and is not one of its arguments: pass it to apply() "
        "by itself, not inside a list"
    )
