"""Averages gradients over the ranks, in buckets that leave while the backward pass goes on."""

import math
import weakref
from collections.abc import Sequence

import numpy

import rocarray
from rocarray import distributed
from rocarray._core.ndarray import ndarray
from rocarray.nn._autograd import Tensor, after_backward, grad_values
from rocarray.nn._autograd.tensor import Hook

FIRST_BUCKET_BYTES = 1 << 20  # it is kept small, so that communication starts early


class _Flight:
    """A bucket on its way: its parameters' gradients, and then a number for each that is 0 if no rank had one."""

    def __init__(self, parameters: Sequence[Tensor]) -> None:
        self.parameters, self.slots = parameters, list[ndarray]()
        first, ranks, start = parameters[0], distributed.get_world_size(), 0
        flat = rocarray.empty(sum(each.size + 1 for each in parameters), first.dtype, device=first.device)
        self.present = flat[-len(parameters) :]
        self.present[...] = 1
        for position, parameter in enumerate(parameters):
            slot = flat[start : start + parameter.size].reshape(parameter.shape)
            if (gradient := grad_values(parameter)) is None:
                slot[...] = self.present[position] = 0
            else:
                rocarray.divide(gradient, ranks, out=slot)  # before the sum, which could overflow in float16
            self.slots.append(slot)
            start += parameter.size
        self.work = distributed.all_reduce(flat, async_op=True)

    def land(self) -> None:
        assert self.work is not None
        self.work.wait()
        lacking = any(parameter.grad is None for parameter in self.parameters)
        present = self.present.tolist() if lacking else [True] * len(self.parameters)  # reading waits for the device
        for parameter, slot, is_present in zip(self.parameters, self.slots, present, strict=True):
            if is_present:
                parameter.grad = slot


def _fill_buckets(parameters: Sequence[Tensor], capacity: float) -> list[list[Tensor]]:
    """Group by dtype, from the last parameter to the first: about the order in which their gradients come."""
    buckets: list[list[Tensor]] = []
    filling: dict[numpy.dtype, tuple[list[Tensor], float]] = {}
    for parameter in reversed(parameters):
        bucket, room = filling.get(parameter.dtype, ([], -math.inf))
        if parameter.nbytes > room:
            bucket, room = [], capacity if buckets else min(capacity, FIRST_BUCKET_BYTES)
            buckets.append(bucket)
        bucket.append(parameter)
        filling[parameter.dtype] = bucket, room - parameter.nbytes
    return buckets


def _remove(handles: Sequence[Hook]) -> None:
    for handle in handles:
        handle.remove()


# Those that a pass has reached and that have buckets left to send, in that order. Only the first may send: with two
# wrapped modules, a rank that leaves a parameter out would otherwise send their buckets in an order of its own.
_unsent: "weakref.WeakKeyDictionary[Reducer, None]" = weakref.WeakKeyDictionary()


class Reducer:
    """Serves each backward pass that reaches the parameters, for as long as it lives and is `enabled`."""

    def __init__(self, parameters: Sequence[Tensor], capacity: float) -> None:
        self.enabled, self.has_reduced = True, False
        self._buckets = _fill_buckets(parameters, capacity)
        self._ready: set[int] = set()
        self._flights: list[_Flight] = []
        this = weakref.ref(self)

        def hook(parameter: Tensor) -> None:
            if (reducer := this()) is not None and reducer.enabled:
                reducer._note(parameter)

        handles = [parameter.register_post_accumulate_grad_hook(hook) for parameter in parameters]
        weakref.finalize(self, _remove, handles)

    def _note(self, parameter: Tensor) -> None:
        if id(parameter) in self._ready:  # its bucket may have left, and the second gradient would be lost
            raise RuntimeError(
                "DistributedDataParallel: a parameter has got two gradients in one backward pass. Use nn.checkpoint in "
                "place of a backward pass inside another, and after a pass that has raised, call the model again"
            )
        if not self._ready:
            after_backward(self._finish)
            _unsent[self] = None
        self._ready.add(id(parameter))
        # The buckets leave in their order, whichever fills first, because all ranks must agree on it.
        while next(iter(_unsent), None) is self:
            bucket = self._buckets[len(self._flights)]
            if not all(id(each) in self._ready for each in reversed(bucket)):
                break
            self._flights.append(_Flight(bucket))
            if len(self._flights) == len(self._buckets):
                del _unsent[self]

    def _finish(self) -> None:
        _unsent.pop(self, None)
        flights, self._flights, self._ready = self._flights, [], set()
        flights += [_Flight(bucket) for bucket in self._buckets[len(flights) :]]  # those with unused parameters
        for flight in flights:
            flight.land()
        self.has_reduced = True
