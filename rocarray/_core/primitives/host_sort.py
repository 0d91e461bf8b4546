"""Sorting and selecting on the CPU: NumPy's algorithms on views of our memory, with the work shared among threads."""

import numpy

from rocarray._core.primitives.host_threads import ELEMENTS_PER_THREAD, in_parallel, run_all

_CACHED_ELEMENTS = 1 << 16
_PACKED_LENGTHS = range(64, 1 << 32)
_LEAST_PACKED = 2048  # elements
_LONG_RUN = 64  # NumPy's stable sort merges runs of keys that are in order, and is quick if they are this long


def _sort_vector(vector: numpy.ndarray, threads: int) -> None:
    """Halve the vector around its median until each thread has a part to sort."""
    parts = [vector]
    while 2 * len(parts) <= threads and len(parts[0]) >= 2 * ELEMENTS_PER_THREAD:
        run_all(lambda part: part.partition(len(part) // 2), [(part,) for part in parts])
        parts = [half for part in parts for half in numpy.split(part, [len(part) // 2])]
    run_all(numpy.ndarray.sort, [(part,) for part in parts])


def sort(array: numpy.ndarray, axis: int, stable: bool, kth: tuple[int, ...] | None, threads: int) -> None:
    """Sort in place, or partition at each of `kth`."""

    def work(part: numpy.ndarray) -> None:
        if kth:
            part.partition(kth, axis)
        else:
            part.sort(axis, "stable" if stable else None)

    if array.ndim == 1 and array.size >= 2 * ELEMENTS_PER_THREAD and not (stable or kth):
        _sort_vector(array, threads)
    else:
        in_parallel(work, (array,), axis, threads)


def _ordinals(keys: numpy.ndarray) -> numpy.ndarray:
    """Unsigned integers from 0 that are in the same order as the keys, and equal where those are, in C order."""
    if keys.dtype.kind == "f":
        with numpy.errstate(invalid="ignore"):
            wide = numpy.add(keys, 0.0, dtype="d", order="C")  # which leaves one zero
        wide[numpy.isnan(wide)] = numpy.nan
        ordinals = wide.view("i8")
        ordinals ^= ordinals >> 63 & (1 << 63) - 1
    else:
        ordinals = keys.astype(f"{keys.dtype.kind}8", order="C")
    ordinals -= ordinals.min()
    return ordinals.view("u8")


def _order_by_packing(keys: numpy.ndarray, threads: int) -> numpy.ndarray:
    """The stable order along the last axis, by a sort of the keys' leading bits followed by their indices."""
    length, packed = keys.shape[-1], _ordinals(keys)
    bits = (length - 1).bit_length()
    dropped = max(int(packed.max()).bit_length() + bits - 64, 0)
    packed >>= dropped
    packed <<= bits
    packed |= numpy.arange(length, dtype="u8")
    sort(packed, keys.ndim - 1, False, None, threads)
    flat, tied = packed.reshape(-1), numpy.zeros(keys.size + 1, bool)
    if dropped:
        numpy.less(flat[1:] ^ flat[:-1], 1 << bits, out=tied[1:-1])
    flat &= (1 << bits) - 1
    order, places = flat.view("i8"), numpy.flatnonzero(tied[1:] | tied[:-1])
    if places.size:
        among, starts = order[places], places // length * length
        order[places] = among[numpy.lexsort((keys.reshape(-1)[starts + among], starts))]
    return order.reshape(keys.shape)


def _pays_to_pack(keys: numpy.ndarray) -> bool:
    """NumPy vectorizes the sorting of values, but not a stable sort of indices by keys of more than 16 bits."""
    if keys.dtype.kind not in "iuf" or keys.itemsize < 4 or keys.shape[-1] not in _PACKED_LENGTHS:
        return False
    if keys.size < _LEAST_PACKED:
        return False
    falls = int(numpy.count_nonzero(keys[..., 1:] < keys[..., :-1]))
    return min(falls, keys.size - falls) * _LONG_RUN > keys.size


def argsort(
    array: numpy.ndarray, out: numpy.ndarray, axis: int, stable: bool, kth: tuple[int, ...] | None, threads: int
) -> None:
    """Fill `out` with the indices that sort the array, or partition it at each of `kth`."""

    def work(part: numpy.ndarray, indices: numpy.ndarray) -> None:
        if kth:
            indices[...] = part.argpartition(kth, axis)
        elif _pays_to_pack(keys := part.swapaxes(axis, -1)):
            indices[...] = _order_by_packing(keys, threads if part.size == array.size else 1).swapaxes(axis, -1)
        else:
            indices[...] = part.argsort(axis, "stable" if stable else None)

    in_parallel(work, (array, out), axis, threads)


def select(rows: numpy.ndarray, out: numpy.ndarray, rank: int, threads: int) -> None:
    """Fill three columns with each row's element of this rank, the next or else the same again, and the last."""
    following = min(rank + 1, rows.shape[1] - 1)
    step = max(1, _CACHED_ELEMENTS // rows.shape[1])

    def work(part: numpy.ndarray, found: numpy.ndarray) -> None:
        for start in range(0, len(part), step):
            some = numpy.partition(part[start : start + step], rank)  # NumPy vectorizes this only for one place
            rest = some[:, following:]
            found[start : start + step].T[...] = some[:, rank], numpy.fmin.reduce(rest, 1), rest.max(1)

    in_parallel(work, (rows, out), 1, threads)
