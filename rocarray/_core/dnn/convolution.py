"""A convolution and its two gradients: layout, batching, the choice of an algorithm, and workspace.

The arrays have been checked. They have one floating-point type and one device, and two or three axes to an image.
"""

from typing import TYPE_CHECKING

from rocarray._core.caller import warn
from rocarray._core.dnn import columns, plans
from rocarray._core.dnn.layout import Array, dense, new_images
from rocarray._core.primitives.kernel import Written, call_on_addresses
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import get_current_stream
from rocarray._core.vendor.dnn.problems import Convolution, DeclinedError, Extents, Policy, Steps, Unknown

if TYPE_CHECKING:
    from rocarray._core.vendor.dnn.library import Library, Plan

_LABELS = ("convolution input gradient", "convolution weight gradient", "convolution")  # in the order of Unknown
_LEAST_LIMIT = 1 << 28  # unless the user sets a limit, workspace may take this much...
_LIMIT_FACTOR = 8  # ...or this many times the three arrays' memory


def output_extents(image: Extents, taps: Extents, steps: Steps) -> Extents:
    """Return how many windows fit along each axis."""
    return tuple(
        (extent + 2 * padding - dilation * (width - 1) - 1) // stride + 1
        for extent, width, stride, padding, dilation in zip(image, taps, *steps, strict=True)
    )


def convolve(x: Array, w: Array, steps: Steps, groups: int, channels_last: bool) -> Array:
    """Return the cross-correlation of images with filters."""
    shape = (len(x), len(w), *output_extents(x.shape[2:], w.shape[2:], steps))
    return _solve(Unknown.OUTPUT, [x, w], shape, steps, groups, channels_last)


def input_gradient(shape: Extents, w: Array, dy: Array, steps: Steps, groups: int, channels_last: bool) -> Array:
    """Return the gradient of an input of this shape, which is also the transposed convolution of `dy`."""
    return _solve(Unknown.INPUT, [w, dy], shape, steps, groups, channels_last)


def weight_gradient(x: Array, shape: Extents, dy: Array, steps: Steps, groups: int, channels_last: bool) -> Array:
    """Return the gradient of filters of this shape."""
    return _solve(Unknown.WEIGHT, [x, dy], shape, steps, groups, channels_last)


def _solve(unknown: Unknown, known: list[Array], shape: Extents, steps: Steps, groups: int, last: bool) -> Array:
    first, second = known
    result = new_images(shape, first.dtype, first.device, last)
    if not (first.size and second.size and result.size):
        result[...] = 0
        return result
    x, w, y = arrays = [*known[:unknown], result, *known[unknown:]]
    library = plans.library_for(result.device, "convolution")
    samples = plans.MAX_ELEMENTS * len(x) // max(x.size, y.size)  # that one call can take
    if library is None or samples == 0 or max(w.size, *map(max, steps)) > plans.MAX_ELEMENTS:
        columns.solve(unknown, x, w, y, steps, groups)
    elif samples >= len(x):
        _solve_at_once(library, unknown, arrays, steps, groups, last)
    else:
        _solve_in_parts(unknown, arrays, steps, groups, last, samples)
    return result


def _solve_in_parts(unknown: Unknown, arrays: list[Array], steps: Steps, groups: int, last: bool, samples: int) -> None:
    x, w, y = arrays
    parts = [slice(start, start + samples) for start in range(0, len(x), samples)]
    if unknown == Unknown.WEIGHT:
        wide = "d" if w.dtype.char == "d" else "f"
        w[...] = sum(weight_gradient(x[part], w.shape, y[part], steps, groups, last).astype(wide) for part in parts)
        return
    for part in parts:
        if unknown == Unknown.OUTPUT:
            y[part] = convolve(x[part], w, steps, groups, last)
        else:
            x[part] = input_gradient(x[part].shape, w, y[part], steps, groups, last)


def _solve_at_once(
    library: "Library", unknown: Unknown, arrays: list[Array], steps: Steps, groups: int, last: bool
) -> None:
    x, w, y = arrays
    result = arrays[unknown]
    problem = Convolution(unknown, x.dtype.char, (x.shape, w.shape, y.shape), steps, groups, last)
    policy, device = plans.current_policy(), result.device
    if library.takes(problem) and (problem, policy) not in library.plans(policy):
        operands = [Written(each) if each is result else dense(each, last) for each in arrays]
        try:
            _run(library, problem, policy, device, operands, x.nbytes + w.nbytes + y.nbytes)
            return
        except DeclinedError as error:
            plans.remember(library.plans(policy), (problem, policy), None)
            if not last:
                warn(f"{error}. The convolution runs as matrix products instead, which is slower", RuntimeWarning)
    if last:
        others = [each for each in arrays if each is not result]
        result[...] = _solve(unknown, others, result.shape, steps, groups, False)
    else:
        columns.solve(unknown, x, w, y, steps, groups)


def _run(
    library: "Library", problem: Convolution, policy: Policy, device: Device, operands: list[Array], nbytes: int
) -> None:
    # A handle has one plan for a problem at a time, since MIOpen runs what its last search chose.
    plan = library.plans(policy).get(problem)
    limit = max(_LEAST_LIMIT, _LIMIT_FACTOR * nbytes) if policy.workspace_limit is None else policy.workspace_limit
    if plan is None or plan.policy != policy:
        plan = _search(library, problem, policy, device, operands, limit)
    while True:
        try:
            workspace = plans.written(plans.new_workspace(device, plan.workspace_bytes))
            call_on_addresses(_LABELS[problem.unknown], device, library.convolve, plan, *operands, workspace)
            return
        except MemoryError:
            if plan.workspace_bytes == 0:
                raise
            _require_memory(device, operands)
            limit = plan.workspace_bytes // 2
            plan = _search(library, problem, policy, device, operands, limit)


def _require_memory(device: Device, operands: list[Array]) -> None:
    """Raise if it is the operands that do not fit, for then less workspace would not help."""
    call_on_addresses("convolution operands", device, lambda *addresses: None, *operands)


def _search(
    library: "Library", problem: Convolution, policy: Policy, device: Device, operands: list[Array], limit: int
) -> "Plan":
    """Return a new plan, with the best algorithm that fits in the limit and in the memory that is free."""
    library.refuse_capture("the first convolution of a shape, which searches for an algorithm,")
    library.plans(policy).pop(problem, None)
    plan = library.plan_convolution(problem, policy)
    while True:
        size = library.search_bytes(get_current_stream(device), plan, limit)
        try:
            workspace = plans.written(plans.new_workspace(device, size))
            call_on_addresses("convolution search", device, library.search, plan, *operands, workspace, size, limit)
        except MemoryError:
            if size == 0:
                raise
            _require_memory(device, operands)
            limit = size // 2
        else:
            plans.remember(library.plans(policy), problem, plan)
            return plan
