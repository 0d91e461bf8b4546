"""Which library takes a problem, its cached plan, and its workspace."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rocarray._core.construction import blank
from rocarray._core.dnn.layout import Array
from rocarray._core.dnn.settings import settings
from rocarray._core.drivers.errors import MissingLibraryError
from rocarray._core.primitives.kernel import Written
from rocarray._core.runtime.device import Device
from rocarray._core.vendor.dnn.problems import DeclinedError, Normalization, Policy, Pooling
from rocarray._core.vendor.providers import DNN

if TYPE_CHECKING:
    from rocarray._core.vendor.dnn.library import Library, Plan

MAX_ELEMENTS = 2**31 - 1  # in one array of one call: the libraries' descriptors hold ints
MAX_PLANS = 4096  # for each handle

_Result = TypeVar("_Result")


def library_for(device: Device, operation: str) -> "Library | None":
    """Return the library that the settings give this kind of operation to, if any."""
    if device.kind == "cpu" or not settings.enabled or operation not in settings.operations:
        return None
    try:
        return DNN[device]
    except MissingLibraryError as error:
        way_round = "Or set `rocarray.backends.miopen.enabled = False`, for slower kernels that need no library."
        raise MissingLibraryError(f"{error}\n{way_round}") from None


def remember(plans: dict[object, "Plan | None"], key: object, plan: "Plan | None") -> None:
    """Cache a plan, or None for a problem that the library has declined."""
    if len(plans) >= MAX_PLANS and key not in plans:
        del plans[next(iter(plans))]
    plans[key] = plan


def current_policy() -> Policy:
    """Return how the settings want a convolution's algorithm to be chosen."""
    return Policy(settings.benchmark, settings.deterministic, settings.allow_tf32, settings.workspace_limit)


def attempt(
    library: "Library",
    problem: Pooling | Normalization,
    describe: Callable[[Any], "Plan"],
    run: Callable[..., _Result],
    *arguments: Any,
) -> _Result | None:
    """Return `run(library, plan, *arguments)`, or None if the library declines. `describe` makes the plan, once."""
    plans = library.plans()
    try:
        if problem not in plans:
            remember(plans, problem, describe(problem) if library.takes(problem) else None)
        plan = plans[problem]
        return None if plan is None else run(library, plan, *arguments)
    except DeclinedError:
        remember(plans, problem, None)
        return None


def new_workspace(device: Device, nbytes: int) -> Array | None:
    """Return memory from the pool, which takes it back in the stream's order. No bytes must be no address."""
    return blank(nbytes, "B", "C", device) if nbytes else None


def written(array: Array | None) -> Written | None:
    """Mark an argument that may be absent as one that is written."""
    return None if array is None else Written(array)
