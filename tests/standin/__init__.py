"""A stand-in for ROCm: libamdhip64, libhiprtc, the math libraries and libroctx64, beneath the real HIP driver.

It is compiled against the real headers and found through ROCM_PATH. It runs the real GPU kernel source on the CPU,
as a gfx942 with 64 lanes (rocm:0) and a gfx1100 with 32 (rocm:1). It says nothing about AMD's code generation,
memory model or speed. It is as unforgiving as HIP's rules allow:

- Work on a stream runs only when something has to wait for it, and pageable memory is not staged.
- Fresh device and shared memory holds NaNs. Allocations have guard pages, and margins that are checked for writes.
- Blocks and threads run in both orders, and all threads must reach each barrier and shuffle. Misaligned accesses trap.
- Memory, streams, events and kernels work only on their own device. Launch limits and the rules of capture hold.
- RCCL works between processes, through files. A transfer blocks its stream until the peer's matching one has run.

A fault in a kernel is reported, once, by the next call that waits. These variables are read:

    HIP_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, HIP_LAUNCH_BLOCKING   as in ROCm
    STANDIN_MEMORY_BYTES, STANDIN_PINNED_BYTES   each device's memory, and the largest pinned allocation
    STANDIN_DEVICES     the devices by their lanes, in place of 64,32
    STANDIN_PEER_ACCESS 0 for devices that cannot reach each other's memory
    STANDIN_FROZEN_PEER 1 makes ncclCommDestroy and ncclCommAbort never return, as when a rank on the machine is frozen
    STANDIN_BUSY        while it is set, no query finds that work has finished
    STANDIN_OLD_FIRMWARE   1 makes RCCL refuse to start without HSA_NO_SCRATCH_RECLAIM=1
    STANDIN_ROCTX_LOG   a file that gets a line for each range pushed or popped
    STANDIN_NO_CONVERGENCE   1 makes rocSOLVER's iterative routines fail on the last matrix of each call
    MIOPEN_DEBUG_CONV_GEMM, MIOPEN_DEBUG_CONV_DIRECT   0 takes that algorithm away, as in MIOpen
    STANDIN_MIOPEN_NO_ASSEMBLY  1 fails searches from 32 channels up, unless MIOPEN_DEBUG_GCN_ASM_KERNELS is 0
    STANDIN_MIOPEN_LOG  a file that gets a line for each search for a convolution's algorithm
    STANDIN_CALL_LOG    an existing file that gets the name of each function when it is first called,
                        and kernel:NAME for each kernel that is launched
"""

from support import rocm_packages

from standin import build


def obstacle():
    """Why the stand-in cannot be built here, or None."""
    if rocm_packages.find("7") is None:
        return "the stand-in ROCm needs the headers of ROCm 7 in .rocm/: run .ci/rocm-packages"
    if build.compiler() is None:
        return "the stand-in ROCm needs g++"
    if not build.has_library(build.BLAS):
        return "the stand-in ROCm needs a BLAS: install libblas3"
    if not build.has_library(build.LAPACK):
        return "the stand-in ROCm needs a LAPACK: install liblapack3"
    return None


def prefix(release=7):
    """The folder of a stand-in that poses as ROCm 7 or 5. Without it the test is skipped, or under CI fails."""
    if reason := obstacle():
        rocm_packages.missing(reason)
    return build.installation(rocm_packages.find("7").include, release)


def environment(release=7, **variables):
    """The `env` for `run_script` that gives a fresh process the stand-in, whatever GPUs the machine has."""
    visible = dict.fromkeys(["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"])
    return {"ROCM_PATH": str(prefix(release)), **visible, **variables}
