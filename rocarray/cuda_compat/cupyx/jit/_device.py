"""What a kernel can read and call. Indices are uint32, as in CUDA, and a warp has 32 lanes on every device."""

import functools
from types import SimpleNamespace

from rocarray._core.user_kernels.python import threads
from rocarray._core.user_kernels.python.iteration import range_of
from rocarray._core.user_kernels.python.library import NONE
from rocarray._core.user_kernels.python.values import Constant, Intrinsic, Register, Tuple, Value, known
from rocarray._core.user_kernels.python.writer import Writer

__all__ = [
    *("threadIdx", "blockIdx", "blockDim", "gridDim", "grid", "gridsize", "laneid", "warpsize", "range"),
    *("syncthreads", "syncwarp", "shared_memory", "shfl_sync", "shfl_up_sync", "shfl_down_sync", "shfl_xor_sync"),
    *("atomic_add", "atomic_sub", "atomic_exch", "atomic_min", "atomic_max", "atomic_inc", "atomic_dec"),
    *("atomic_cas", "atomic_and", "atomic_or", "atomic_xor"),
]


def _register(code: str, char: str = "I") -> Register:
    return Register(lambda writer: threads.register(writer, code, char), code)


threadIdx = SimpleNamespace(**{axis: _register(f"threadIdx.{axis}") for axis in "xyz"})
blockIdx = SimpleNamespace(**{axis: _register(f"blockIdx.{axis}") for axis in "xyz"})
blockDim = SimpleNamespace(**{axis: _register(f"blockDim.{axis}") for axis in "xyz"})
gridDim = SimpleNamespace(**{axis: _register(f"gridDim.{axis}") for axis in "xyz"})
warpsize = _register("warpSize", "i")


def _along_axes(writer: Writer, code: str, ndim: Value) -> Value:
    count = known(ndim, "ndim")
    if not isinstance(count, int):
        raise TypeError(f"ndim must be an int, not {type(count).__name__}")
    if count not in (1, 2, 3):
        raise ValueError(f"ndim must be 1, 2 or 3, not {count}")
    values = tuple(threads.register(writer, code.replace("#", axis), "I") for axis in "xyz"[:count])
    return values[0] if count == 1 else Tuple(values)


@Intrinsic
def grid(writer: Writer, ndim: Value) -> Value:
    """The thread's place among all threads: a number, or a tuple for two or three axes."""
    return _along_axes(writer, "blockIdx.# * blockDim.# + threadIdx.#", ndim)


@Intrinsic
def gridsize(writer: Writer, ndim: Value) -> Value:
    """The number of all threads: a number, or a tuple for two or three axes."""
    return _along_axes(writer, "gridDim.# * blockDim.#", ndim)


@Intrinsic
def laneid(writer: Writer) -> Value:
    """The thread's place in its warp."""
    return threads.register(writer, threads.LANE, "I")


@Intrinsic
def range(writer: Writer, *bounds: Value, unroll: Value = NONE) -> Value:
    """Python's range, with a hint to unroll the loop wholly (True), not at all (False) or that many times."""
    times = known(unroll, "unroll")
    if not isinstance(times, int | None):
        raise TypeError(f"unroll must be a bool, an int or None, not {type(times).__name__}")
    pragma = "#pragma unroll" if times is True else f"#pragma unroll({int(times or 1)})"
    return Constant(range_of(*bounds)._replace(pragma=pragma if times is not None and 0 <= times < 2**31 else ""))


@Intrinsic
def syncthreads(writer: Writer) -> None:
    """Wait for all threads of the block."""
    threads.statement(writer, "__syncthreads();")


@Intrinsic
def syncwarp(writer: Writer, *, mask: Value = threads.WHOLE_WAVE) -> None:
    """Wait for the lanes in `mask`."""
    threads.statement(writer, f"__syncwarp({threads.lane_mask(writer, mask)});")


@Intrinsic
def shared_memory(writer: Writer, dtype: Value, size: Value, alignment: Value = NONE) -> Value:
    """An array for the block. With a size of None it is the launch's `shared_mem`."""
    bytes_apart = known(alignment, "alignment") or 16
    if not isinstance(bytes_apart, int) or bytes_apart < 0 or bytes_apart & (bytes_apart - 1):
        raise ValueError(f"alignment must be a power of two, not {bytes_apart!r}")
    return threads.shared(writer, size, dtype, max(int(bytes_apart), 16))


def _shuffle(kind: str, writer: Writer, mask: Value, var: Value, val_id: Value, *, width: Value | None = None) -> Value:
    if isinstance(width, Constant) and width.value not in (1, 2, 4, 8, 16, 32):
        raise ValueError(f"width must be a power of two up to 32, not {width.value!r}")
    return threads.shuffle(kind, writer, var, val_id, mask, width)


shfl_sync = Intrinsic(functools.partial(_shuffle, ""), "shfl_sync", "The `var` of the lane `val_id`.")
shfl_up_sync = Intrinsic(functools.partial(_shuffle, "_up"), "shfl_up_sync", "The `var` of `val_id` lanes below.")
shfl_down_sync = Intrinsic(functools.partial(_shuffle, "_down"), "shfl_down_sync", "The `var` of `val_id` lanes above.")
shfl_xor_sync = Intrinsic(functools.partial(_shuffle, "_xor"), "shfl_xor_sync", "The `var` of this lane xor `val_id`.")

atomic_add = threads.atomic_intrinsic("atomic_add", "Add", "Add to an element.")
atomic_sub = threads.atomic_intrinsic("atomic_sub", "Sub", "Subtract from an element.")
atomic_exch = threads.atomic_intrinsic("atomic_exch", "Exch", "Replace an element.")
atomic_min = threads.atomic_intrinsic("atomic_min", "Min", "Lower an element to the value.")
atomic_max = threads.atomic_intrinsic("atomic_max", "Max", "Raise an element to the value.")
atomic_inc = threads.atomic_intrinsic("atomic_inc", "Inc", "Count up, and from the value back to 0.")
atomic_dec = threads.atomic_intrinsic("atomic_dec", "Dec", "Count down, and from 0 back to the value.")
atomic_and = threads.atomic_intrinsic("atomic_and", "And", "Clear the bits of an element that the value lacks.")
atomic_or = threads.atomic_intrinsic("atomic_or", "Or", "Set bits of an element.")
atomic_xor = threads.atomic_intrinsic("atomic_xor", "Xor", "Flip bits of an element.")


@Intrinsic
def atomic_cas(writer: Writer, array: Value, index: Value, value: Value, alt_value: Value) -> Value:
    """Replace an element that equals `value` with `alt_value`. Return the old element."""
    return threads.atomic("CAS", writer, array, index, value, alt_value)
