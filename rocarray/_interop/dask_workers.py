"""Our arrays in `dask.distributed`: how they travel and spill, and what changes in a worker's process."""

from typing import Any

from distributed.core import Status
from distributed.protocol import dask_deserialize, dask_serialize
from distributed.worker import DEFAULT_EXTENSIONS, Worker

from rocarray._core import pickling
from rocarray._core.construction import is_scalar
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device, current_device, share_host_memory
from rocarray._interop.dask_values import without_repeats
from rocarray._routines.manipulation.shape import broadcast_to


@dask_serialize.register(ndarray)
def _serialize(array: ndarray) -> tuple[dict[str, Any], list[memoryview]]:
    if type(array) is not ndarray:
        raise NotImplementedError  # Dask then pickles it, with its attributes
    dtype, shape, axes, data = pickling.take_apart(without_repeats(array))
    header = {
        "dtype": dtype,
        "stored shape": shape,
        "axes": axes,
        "shape": array.shape,
        "scalar": is_scalar(array),
        # An array that was put on the CPU beside a GPU must not change device by being spilled or sent.
        "on cpu": array.device.kind == "cpu" and current_device().kind != "cpu",
    }
    return header, [data]


@dask_deserialize.register(ndarray)
def _deserialize(header: dict[str, Any], frames: list[Any]) -> Any:
    device = Device.cpu() if header["on cpu"] else current_device()
    (data,) = frames
    array = pickling.assemble(header["dtype"], header["stored shape"], header["axes"], data, header["scalar"], device)
    return array if array.shape == tuple(header["shape"]) else broadcast_to(array, header["shape"])


def _is_worker() -> bool:
    return any(worker.status is not Status.closed for worker in list(Worker._instances))


class _CacheLimit:
    """Sizes the caches of host memory by the worker's limit, not the machine's.

    Dask counts them against the worker and cannot spill them, so a worker whose cache filled its limit would pause and
    never resume.
    """

    def __init__(self, worker: Worker) -> None:
        if limit := worker.memory_manager.memory_limit:
            share_host_memory(limit)


# Arrays inside a task or another object come as pickles, which name a device of the client's or the scheduler's.
pickling.use_current_device_when(_is_worker)

DEFAULT_EXTENSIONS["rocarray"] = _CacheLimit
for _worker in list(Worker._instances):  # most import rocarray only when their first task arrives
    _CacheLimit(_worker)
