"""Each rank trains the same module on its own share of the batch."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy

import rocarray
from rocarray import distributed
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device, as_device_or_index
from rocarray.distributed._errors import name_ranks
from rocarray.distributed._group import world
from rocarray.nn._autograd import is_grad_enabled, values
from rocarray.nn._module import Module
from rocarray.parallel._nested import map_arrays, moved
from rocarray.parallel._reducer import Reducer

NAME = "DistributedDataParallel"


def _text_of(rank: int, text: str, device: Device) -> str:
    """Return one rank's text on all of them."""
    encoded = numpy.frombuffer(text.encode(), "uint8")
    distributed.broadcast(length := rocarray.asarray([encoded.size], device=device), rank)
    distributed.broadcast(data := rocarray.asarray(numpy.resize(encoded, length.item()), device=device), rank)
    return data.get().tobytes().decode()


def _require_agreement(module: Module, capacity: float, broadcast_buffers: bool, device: Device) -> None:
    """Raise on every rank if one's module differs from rank 0's. The libraries would hang, or mix the arrays up."""
    facts = [
        f"{name!r} as {array.dtype}{list(array.shape)}{' with a gradient' * getattr(array, 'requires_grad', False)}"
        for name, array in (*module.named_parameters(), *module.named_buffers())
    ]
    facts += ["no more arrays", f"buckets of {capacity:.0f} bytes", f"broadcast_buffers={broadcast_buffers}"]
    pairs = itertools.zip_longest(facts, _text_of(0, "\n".join(facts), device).split("\n"))
    difference = next((f"has {own} where rank 0 has {first}" for own, first in pairs if own != first), "")
    differs = rocarray.empty(distributed.get_world_size(), bool, device=device)
    distributed.all_gather_into_tensor(differs, rocarray.asarray([bool(difference)], device=device))
    if culprits := numpy.flatnonzero(differs.get()).tolist():
        difference = _text_of(culprits[0], difference, device)
        raise RuntimeError(f"{NAME}: the module differs on {name_ranks(culprits)}: rank {culprits[0]} {difference}")


def _copy_from_rank_0(arrays: Iterable[ndarray]) -> None:
    """Broadcast many small arrays, with one call for each dtype."""
    groups: dict[numpy.dtype, list[ndarray]] = {}
    for array in arrays:
        if array.flags.writeable:
            groups.setdefault(array.dtype, []).append(values(array))
    for group in groups.values():
        flat = rocarray.concatenate(group, axis=None)
        distributed.broadcast(flat, 0)
        if distributed.get_rank() > 0:
            for array, end in zip(group, itertools.accumulate(array.size for array in group), strict=True):
                array[...] = flat[end - array.size : end].reshape(array.shape)


class DistributedDataParallel(Module):
    """Gives `module` rank 0's weights, and makes each backward pass leave the mean of the ranks' gradients.

    The module must be on this rank's device, to which arrays in a call's arguments are moved. With `broadcast_buffers`,
    the first call after each such pass takes rank 0's buffers. Parameters that a pass leaves out are always allowed
    for, whatever `find_unused_parameters` says, and gradients are always views of the buckets. `device_ids` and
    `output_device` can only name the rank's device, and `dim` has no effect.
    """

    def __init__(
        self,
        module: Module,
        device_ids: Sequence[Device | str | int] | None = None,
        output_device: Device | str | int | None = None,
        dim: int = 0,
        broadcast_buffers: bool = True,
        *,
        process_group: None = None,
        bucket_cap_mb: float | None = None,
        find_unused_parameters: bool = False,
        gradient_as_bucket_view: bool = False,
    ) -> None:
        super().__init__()
        if not isinstance(module, Module):
            raise TypeError(f"{NAME} wraps a Module, not {type(module).__name__}")
        self.device = device = world(NAME, process_group).transport.device
        for named in (*(device_ids or ()), *([] if output_device is None else [output_device])):
            if as_device_or_index(named) is not device:
                raise ValueError(f"{NAME}: a rank has one device, here {device}, and cannot use {named!r}")
        for name, array in (*module.named_parameters(), *module.named_buffers()):
            if array.device is not device:
                raise ValueError(f"{NAME}: this rank's device is {device}, and {name} is on {array.device}: use .to()")
        self._capacity = (25 if bucket_cap_mb is None else bucket_cap_mb) * 2**20
        if not self._capacity >= 0:
            raise ValueError(f"{NAME}: bucket_cap_mb cannot be {bucket_cap_mb}")
        self.module, self.broadcast_buffers = module, bool(broadcast_buffers)
        self._syncing = True
        self._reducer: Reducer | None = None

        _require_agreement(module, self._capacity, self.broadcast_buffers, device)
        for parameter in module.parameters():
            distributed.broadcast(values(parameter), 0)
        if broadcast_buffers:
            _copy_from_rank_0(module.buffers())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_reducer": None}

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if self._reducer is not None and self._reducer.has_reduced and self.broadcast_buffers:
            self._reducer.has_reduced = False
            _copy_from_rank_0(self.module.buffers())
        if is_grad_enabled():  # a new one each time: parameters may have been frozen or thawed, or a pass have raised
            trained = [parameter for parameter in self.module.parameters() if parameter.requires_grad]
            self._reducer = Reducer(trained, self._capacity) if self._syncing else None
        args, kwargs = map_arrays(lambda array: moved(array, self.device), (args, kwargs))
        return self.module(*args, **kwargs)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Let the gradients of the calls in a `with` block add up on each rank. The next pass averages the totals."""
        reducer, before, self._syncing = self._reducer, self._syncing, False
        if reducer is not None:
            reducer.enabled = False
        try:
            yield
        finally:
            self._syncing = before
            if reducer is not None:
                reducer.enabled = before
