"""What crosses from a device to the host."""

import rocarray


def bytes_to_the_host(action):
    with rocarray.rocm.profiler.profile() as profile:
        results = action()
        rocarray.rocm.synchronize()  # while the results are alive, so that their kernels run
    del results
    return sum(row.nbytes for row in profile.transfers if row.name == "device to host")
