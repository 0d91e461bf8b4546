"""Each ufunc, the casts, and each kind of loop."""

from typing import Any

import numpy

import rocarray
from rocarray._cli.selftest.comparing import agree, require, same, sample

EDGES = [0.0, -0.0, 1.0, -1.0, 1e-40, numpy.inf, -numpy.inf, numpy.nan]


def _ufuncs(dtype: str) -> None:
    a, b = sample(300, dtype), sample(300, dtype, seed=1)
    if a.dtype.kind == "f":
        a[: len(EDGES) ** 2], b[: len(EDGES) ** 2] = numpy.tile(EDGES, len(EDGES)), numpy.repeat(EDGES, len(EDGES))
    elif a.dtype.kind == "i":
        b = abs(b) % 20  # for powers and shifts
    ufuncs = {ufunc for name in dir(rocarray) if isinstance(ufunc := getattr(numpy, name, None), numpy.ufunc)}
    faults = []
    for ufunc in sorted(ufuncs, key=repr):
        if not ufunc.signature and any(types.startswith(a.dtype.char * ufunc.nin) for types in ufunc.types):
            try:
                operands, name = (a, b)[: ufunc.nin], ufunc.__name__
                agree(lambda xp, *arrays, name=name: getattr(xp, name)(*arrays), *operands, what=name)
            except AssertionError as error:
                faults.append(str(error))
    require(not faults, "\n".join(faults))


def check_float32_ufuncs() -> None:
    _ufuncs("float32")


def check_float64_ufuncs() -> None:
    _ufuncs("float64")


def check_integer_ufuncs() -> None:
    _ufuncs("int32")


def check_complex_numbers() -> None:
    for dtype in ("complex64", "complex128"):
        agree(lambda xp, a, b: (a * b, a / b, xp.exp(a), xp.sqrt(a), abs(a)), sample(99, dtype), sample(99, dtype, 1))


def check_casts() -> None:
    for source, target in (("float32", "float16"), ("float64", "int64"), ("int8", "float64"), ("int64", "bool")):
        host = sample(1000, source) * 100
        same(rocarray.asarray(host).astype(target), host.astype(target), f"from {source} to")


def check_layouts() -> None:
    square = sample((130, 130))
    agree(lambda xp, a: (a + a.T, a + a[0], a + a[:, :1], a[::3, 1::2] * 2, a.ravel()[1:] + 1), square)


def check_fusion() -> None:
    def program(xp: Any, u: Any) -> Any:
        for _ in range(20):
            u[1:-1] = 0.5 * u[1:-1] + 0.25 * (u[2:] + u[:-2])
        shifted = xp.exp(xp.roll(u, 1, axis=1))
        return shifted / shifted.sum(axis=1, keepdims=True)

    # A capture is compiled as whole groups at once, where a program would have to run long enough to earn that.
    host, graph = sample((64, 256)), rocarray.rocm.Graph()
    u = rocarray.asarray(host)
    with graph.capture():
        fused = program(rocarray, u)
    graph.replay()
    same(fused, program(numpy, host.copy()))
    unfused = program(rocarray, rocarray.asarray(host))
    require(bool((fused == unfused).all()), "two runs of one program differ in their bits")
