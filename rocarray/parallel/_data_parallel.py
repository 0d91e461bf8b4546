"""One process runs a copy of a module on each of several devices, with a share of the batch."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import rocarray
from rocarray import rocm
from rocarray._core.axes import along
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import Device, as_device_or_index, current_device
from rocarray.nn._module import Module
from rocarray.parallel._nested import map_arrays, moved


def _replicate(module: Module, device: Device) -> Module:
    """Copy the tree. Its parameters become results of `to`, so their gradients are added to the originals'."""
    twins: dict[int, Any] = {id(each): each.to(device) for each in (*module.parameters(), *module.buffers())}
    twins |= {id(each): object.__new__(type(each)) for each in module.modules()}
    for each in module.modules():
        attributes = {name: twins.get(id(value), value) for name, value in vars(each).items()}
        vars(twins[id(each)]).update(attributes, _roles=dict(each._roles))
    return twins[id(module)]


class DataParallel(Module):
    """Splits the arrays in a call's arguments along `dim`, runs `module` on each device, and joins the results.

    The module must be on the first of `device_ids`, which are all the GPUs by default. Only that device's changes to
    buffers are kept. Results go to `output_device`, and those without axes are stacked.
    """

    def __init__(
        self,
        module: Module,
        device_ids: Sequence[Device | str | int] | None = None,
        output_device: Device | str | int | None = None,
        dim: int = 0,
    ) -> None:
        super().__init__()
        if not isinstance(module, Module):
            raise TypeError(f"DataParallel wraps a Module, not {type(module).__name__}")
        if device_ids is None:
            device_ids = range(rocm.device_count()) or [current_device()]
        self.device_ids = [as_device_or_index(each) for each in device_ids]
        if not self.device_ids or len(set(self.device_ids)) < len(self.device_ids):
            raise ValueError(f"DataParallel: device_ids must list different devices, at least one, not {device_ids}")
        self.output_device = self.device_ids[0] if output_device is None else as_device_or_index(output_device)
        self.module, self.dim = module, operator.index(dim)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        for name, array in (*self.module.named_parameters(), *self.module.named_buffers()):
            if array.device is not self.device_ids[0]:
                raise ValueError(
                    f"DataParallel: the module must be on the first device, {self.device_ids[0]}, and its {name} is "
                    f"on {array.device}: move it with .to()"
                )
        # All copies come first: they are made on the first device's stream, and would wait behind its work.
        shares = self._scatter((args, kwargs))
        devices = self.device_ids[: len(shares)]
        replicas = [self.module, *(_replicate(self.module, device) for device in devices[1:])]
        results = []
        for device, replica, (own_args, own_kwargs) in zip(devices, replicas, shares, strict=True):
            with rocm.device(device):
                results.append(replica(*own_args, **own_kwargs))
            flush_all("next device")
        return map_arrays(self._gather, *results)

    def _scatter(self, arguments: Any) -> list[Any]:
        arrays: list[ndarray] = []
        map_arrays(arrays.append, arguments)
        lengths = {array.shape[self._axis(array)] for array in arrays if array.ndim}
        if len(lengths) > 1:
            raise ValueError(f"DataParallel: the arrays' lengths along dim {self.dim} differ: {sorted(lengths)}")
        batch = max([*lengths, 1])
        step = -(-batch // len(self.device_ids))

        def share(start: int, device: Device, array: ndarray) -> ndarray:
            if array.ndim:
                array = array[along(self._axis(array), slice(start, start + step))]
            return moved(array, device)

        places = zip(range(0, batch, step), self.device_ids, strict=False)  # a small batch leaves some idle
        return [map_arrays(functools.partial(share, *place), arguments) for place in places]

    def _axis(self, array: ndarray) -> int:
        if not -array.ndim <= self.dim < array.ndim:
            raise ValueError(f"DataParallel: an array of shape {array.shape} has no dim {self.dim}")
        return self.dim % array.ndim

    def _gather(self, *parts: ndarray) -> ndarray:
        here = [moved(part, self.output_device) for part in parts]
        if len(self.device_ids) == 1:
            return here[0]
        return rocarray.concatenate(here, self.dim) if here[0].ndim else rocarray.stack(here)
