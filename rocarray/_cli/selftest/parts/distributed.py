"""The library for collectives, with one rank."""

import rocarray
from rocarray import distributed
from rocarray._cli.selftest.comparing import same, sample
from rocarray._core.drivers.errors import MissingLibraryError


def check_collectives() -> None:
    host = sample(1000)
    x = rocarray.asarray(host)
    if x.device.kind == "cpu":
        raise MissingLibraryError("the CPU's collectives are MPI's, which has tests of its own")
    distributed.init_process_group(world_size=1, rank=0, device_id=x.device, timeout=60)
    try:
        distributed.all_reduce(x)
        distributed.broadcast(x, 0)
        distributed.reduce(x, 0)
        for exchange in (
            distributed.all_gather_into_tensor,
            distributed.reduce_scatter_tensor,
            distributed.all_to_all_single,
        ):
            exchange(result := rocarray.zeros_like(x), x)
            same(result, host, exchange.__name__)
    finally:
        distributed.destroy_process_group()
