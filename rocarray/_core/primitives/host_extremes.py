"""`argmin` and `argmax` of dense rows on the CPU. NumPy's are vectorized by hand, and several times a fold's speed."""

import numpy

from rocarray._core.primitives.host_threads import in_parallel, run_all
from rocarray._core.primitives.kernel import Written, call_on_views, compute_units
from rocarray._core.strided import Strided

_BYTES_PER_THREAD = 1 << 24  # with fewer, starting a thread can cost more than it saves


def _in_vector(name: str, vector: numpy.ndarray, threads: int) -> int:
    places = numpy.empty(threads, numpy.int64)

    def work(number: int) -> None:
        start, stop = (len(vector) * each // threads for each in (number, number + 1))
        places[number] = start + getattr(vector[start:stop], name)()

    run_all(work, [(number,) for number in range(threads)])
    return places[getattr(vector[places], name)()]


def _in_rows(name: str, array: numpy.ndarray, out: numpy.ndarray, threads: int) -> None:
    rows, places = array.reshape(out.size, -1), out.reshape(-1, 1)
    if threads < 2:
        getattr(rows, name)(1, places, keepdims=True)
    elif len(rows) == 1:
        places[0] = _in_vector(name, rows[0], threads)
    else:
        in_parallel(lambda part, found: getattr(part, name)(1, found, keepdims=True), (rows, places), 1, threads)


def find_extremes(name: str, array: Strided, out: Strided) -> None:
    """Fill `out` with "argmin" or "argmax" over the last axes of `array`. Both are in C order."""
    threads = min(compute_units(array.device), array.nbytes // _BYTES_PER_THREAD)
    call_on_views(name, _in_rows, name, array, Written(out), threads)
