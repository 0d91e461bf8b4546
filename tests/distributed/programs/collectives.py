"""Run by every rank: checks each collective against NumPy. Every rank can compute every other's input.

The arguments name the groups of checks: calls, dtypes, random.
"""

import functools
import itertools
import sys
import types

import ml_dtypes
import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, special_values
from support.samples import lay_out

import rocarray
import rocarray.distributed as dist
from rocarray import rocm
from rocarray.distributed import P2POp, ReduceOp

BFLOAT16 = numpy.dtype(ml_dtypes.bfloat16)
DTYPES = (*ALL_DTYPES, BFLOAT16)
UFUNCS = {
    ReduceOp.SUM: numpy.add, ReduceOp.AVG: numpy.add, ReduceOp.PRODUCT: numpy.multiply,
    ReduceOp.MIN: numpy.minimum, ReduceOp.MAX: numpy.maximum,
    ReduceOp.BAND: numpy.bitwise_and, ReduceOp.BOR: numpy.bitwise_or, ReduceOp.BXOR: numpy.bitwise_xor,
}

dist.init_process_group(timeout=120)
RANK, SIZE = dist.get_rank(), dist.get_world_size()
LAST, NEXT, PREVIOUS = SIZE - 1, (RANK + 1) % SIZE, (RANK - 1) % SIZE
random = numpy.random.default_rng(0)


def everyones(shape, dtype="float32", op=None):
    """The values of all ranks. Sums and products are exact in any order, and integers wrap."""
    dtype, shape = numpy.dtype(dtype), (SIZE, *shape)
    values = random.integers(-2, 3, shape) * SIZE
    values = (values + 1j * SIZE * random.integers(-1, 2, shape) if dtype.kind == "c" else values).astype(dtype)
    if dtype.kind in "iu" or (dtype.kind in "fV" and op in (None, ReduceOp.MIN, ReduceOp.MAX)):
        special = special_values("float16" if dtype == BFLOAT16 else dtype).astype(dtype)
        values = numpy.where(random.random(shape) < 0.6, random.choice(special, shape), values)
    return values


def operations(dtype):
    """All that a dtype has. Among those that take one route, one has all, and the others show their sign and width."""
    if dtype.name not in ("bool", "uint16", "int32", "float16", "float64", "complex64"):
        return [ReduceOp.SUM] if dtype.kind == "c" else [ReduceOp.SUM, ReduceOp.MAX]
    exact = dtype.kind in "biu"
    return [op for op in ReduceOp if (op is not ReduceOp.AVG if exact else not op.name.startswith("B"))]


def combined(values, op):
    with numpy.errstate(all="ignore"):
        total = functools.reduce(UFUNCS[op], values)
    return (total / SIZE).astype(values.dtype) if op is ReduceOp.AVG else total


def same(ours, model, *context):
    ours, model = ours.get(), numpy.asarray(model)
    assert (ours.shape, ours.dtype) == (model.shape, model.dtype), context
    if model.dtype == BFLOAT16:
        ours, model = ours.astype("float32"), model.astype("float32")
    numpy.testing.assert_array_equal(ours, model, str(context))


class Case:
    def __init__(self, dtype, layout="C", async_op=False, shape=(2, 3)):
        self.dtype, self.layout, self.async_op, self.shape = numpy.dtype(dtype), layout, async_op, shape

    def put(self, values):
        return lay_out(rocarray, numpy.asarray(values), self.layout)

    def blank(self, *shape):
        return self.put(numpy.ones(shape, self.dtype))

    def call(self, function, *arguments, **options):
        work = function(*arguments, **options, async_op=self.async_op)
        assert work.wait() if self.async_op else work is None

    def reductions(self, op):
        values, context = everyones(self.shape, self.dtype, op), (vars(self), op)
        self.call(dist.all_reduce, ours := self.put(values[RANK]), op)
        same(ours, combined(values, op), "all_reduce", context)
        self.call(dist.reduce, ours := self.put(values[RANK]), LAST, op)
        same(ours, combined(values, op) if RANK == LAST else values[RANK], "reduce", context)
        values = everyones((SIZE, *self.shape), self.dtype, op)
        self.call(dist.reduce_scatter_tensor, ours := self.blank(*self.shape), given := self.put(values[RANK]), op)
        same(ours, combined(values, op)[RANK], "reduce_scatter_tensor", context)
        same(given, values[RANK], "its input", context)

    def movements(self):
        values, shape = everyones(self.shape, self.dtype), self.shape
        self.call(dist.broadcast, ours := self.put(values[RANK]), LAST)
        same(ours, values[LAST], "broadcast", vars(self))
        self.call(dist.all_gather_into_tensor, ours := self.blank(SIZE, *shape), self.put(values[RANK]))
        same(ours, values, "all_gather_into_tensor", vars(self))
        values = everyones((SIZE, *shape), self.dtype)
        self.call(dist.all_to_all_single, ours := self.blank(SIZE, *shape), self.put(values[RANK]))
        same(ours, values[:, RANK], "all_to_all_single", vars(self))
        sent = P2POp(dist.isend, self.put(values[RANK]), NEXT)
        for work in dist.batch_isend_irecv([sent, P2POp(dist.irecv, ours, PREVIOUS)]):
            work.wait()
        same(ours, values[PREVIOUS], "batch_isend_irecv", vars(self))

    def lists(self):
        values, shape = everyones((SIZE, *self.shape), self.dtype, ReduceOp.SUM), self.shape
        mine = [self.put(part) for part in values[RANK]]

        def blanks():
            return [self.blank(*shape) for _ in range(SIZE)]

        self.call(dist.all_gather, gathered := blanks(), mine[0])
        self.call(dist.all_to_all, swapped := blanks(), mine)
        self.call(dist.gather, mine[0], (collected := blanks()) if RANK == LAST else None, dst=LAST)
        for rank in range(SIZE):
            same(gathered[rank], values[rank, 0], "all_gather", vars(self))
            same(swapped[rank], values[rank, RANK], "all_to_all", vars(self))
            if RANK == LAST:
                same(collected[rank], values[rank, 0], "gather", vars(self))
        self.call(dist.scatter, ours := self.blank(*shape), mine if RANK == LAST else None, src=LAST)
        same(ours, values[LAST, RANK], "scatter", vars(self))
        self.call(dist.reduce_scatter, ours, mine)
        same(ours, combined(values, ReduceOp.SUM)[RANK], "reduce_scatter", vars(self))


def check_uneven_sizes():
    parts = [numpy.arange(rank, dtype="float32") + rank for rank in range(SIZE)]  # the first is empty
    dist.all_gather(ours := [rocarray.empty(rank, "float32") for rank in range(SIZE)], rocarray.asarray(parts[RANK]))
    for got, part in zip(ours, parts, strict=True):
        same(got, part)
    sent = numpy.repeat(numpy.arange(SIZE, dtype="float32") + 10 * RANK, range(SIZE))
    ours = rocarray.empty(SIZE * RANK, "float32")
    dist.all_to_all_single(ours, rocarray.asarray(sent), [RANK] * SIZE, range(SIZE))
    same(ours, numpy.repeat(10 * numpy.arange(SIZE, dtype="float32") + RANK, RANK))


def check_overlap():
    values = everyones((SIZE, 4), op=ReduceOp.SUM)
    ours = rocarray.asarray(values[RANK])
    dist.all_to_all_single(ours, ours)
    same(ours, values[:, RANK])
    dist.all_gather_into_tensor(ours, ours[LAST - RANK])
    same(ours, [values[LAST - rank, rank] for rank in range(SIZE)])
    ours = rocarray.asarray(values[RANK])
    dist.reduce_scatter_tensor(ours[0], ours)
    same(ours[0], values.sum(0)[RANK])


def check_scalars():
    for async_op in (False, True):
        values = rocarray.asarray(numpy.float32([RANK]))
        Case("float32", async_op=async_op).call(dist.all_reduce, scalar := values[0] + 1)
        assert (scalar.item(), values.item()) == (sum(range(SIZE)) + SIZE, RANK) and rocarray.isscalar(scalar)


def check_order():
    """Deferred work before a call, on this stream or another, and work after it that does not wait."""
    values, side = everyones((1000,), op=ReduceOp.SUM), rocm.Stream()
    for async_op, producer, consumer in itertools.product([False, True], *[[rocm.current_stream(), side]] * 2):
        with producer:
            ours = rocarray.asarray(values[RANK]) + 1
            before = ours + 1
        work = dist.all_reduce(ours, async_op=async_op)
        with consumer:
            if async_op and dist.get_backend() == "mpi":
                work.wait()
            after = ours + 1
        same(after, values.sum(0) + SIZE + 1)
        same(before, values[RANK] + 2)
    source, gathered = rocarray.asarray(values[RANK]), rocarray.empty((SIZE, 1000), "float32")
    first = dist.all_gather_into_tensor(gathered, source, async_op=True)
    source += 1
    second = dist.all_reduce(source, async_op=True)
    assert second.wait(timeout=60) and second.is_completed() and dist.barrier(async_op=True).wait() and first.wait()
    same(gathered, values)
    same(source, values.sum(0) + SIZE)


def check_order_with_other_libraries():
    """The writes through `foreign` are queued on the current stream, and the array's buffer does not hear of them."""
    if dist.get_backend() != "mpi":
        ours = rocarray.asarray(numpy.zeros(1000, "float32"))
        foreign = rocarray.asarray(types.SimpleNamespace(__cuda_array_interface__=ours.__cuda_array_interface__))
        for _ in range(2):
            foreign += 1
            dist.all_reduce(ours, async_op=True).wait(timeout=60)
        same(foreign, numpy.full(1000, (SIZE + 1) * SIZE, "float32"))


def check_pairs():
    values = everyones((5,))
    if RANK > 0:
        ours = rocarray.empty(5, "float32")
        assert dist.recv(ours, RANK - 1) == RANK - 1
        same(ours, values[RANK - 1])
        dist.isend(ours, RANK - 1).wait()
    if RANK < LAST:
        dist.send(rocarray.asarray(values[RANK]), RANK + 1)
        dist.irecv(ours := rocarray.empty(5, "float32"), RANK + 1).wait()
        same(ours, values[RANK])
    if dist.get_backend() != "mpi":
        with pytest.raises(ValueError, match="needs a rank and no tag"):
            dist.recv(rocarray.empty(1))
    elif RANK == 0 and SIZE > 1:
        ours = rocarray.empty(5, "float32")
        late = dist.irecv(ours, LAST, tag=1)
        with pytest.raises(TimeoutError, match="irecv of float32"):
            late.wait(0.01)
        dist.send(ours[:0], LAST)
        assert dist.recv(rocarray.empty(2), tag=7) == LAST and late.wait()
        same(ours, values[LAST])
    elif RANK == LAST > 0:
        dist.recv(rocarray.empty(0), 0)
        dist.send(rocarray.asarray(values[RANK]), 0, tag=1)
        dist.send(rocarray.empty(2), 0, tag=7)


def check_refusals():
    """A call that is refused has sent nothing, so the group goes on."""
    x, integers = rocarray.asarray([1.0, 2.0]), rocarray.asarray([1, 2])
    cases = [
        (TypeError, "tensor must be a rocarray array, not ndarray", dist.all_reduce, numpy.ones(2)),
        (ValueError, "tensor is read-only", dist.all_reduce, rocarray.broadcast_to(x, (2, 2))),
        (TypeError, "tensor cannot be written to: .* copy of an array's element", dist.all_reduce, x[0]),
        (TypeError, "must be a ReduceOp", dist.all_reduce, x, "sum"),
        (TypeError, "AVG needs floats, not int64", dist.all_reduce, integers, ReduceOp.AVG),
        (TypeError, "BOR needs integers, not float64", dist.reduce, x, 0, ReduceOp.BOR),
        (TypeError, "group must be None", dist.barrier, "world"),
        (ValueError, f"src is {SIZE}, and the ranks are 0 to {LAST}", dist.broadcast, x, SIZE),
        (TypeError, "dst must be a rank", dist.send, x, 0.0),
        (ValueError, "both its ends", dist.send, x, RANK),
        (ValueError, f"for each of {SIZE} ranks, not 0", dist.all_gather, [], x),
        (TypeError, "one dtype, not float64 and int64", dist.all_gather, [integers] * SIZE, x),
        (ValueError, r"float64\[7\] must have", dist.all_gather_into_tensor, rocarray.empty(7), x),
        (ValueError, "2 rows cannot be split as", dist.all_to_all_single, x, x, [3] * SIZE),
        (ValueError, "isend or irecv", P2POp, dist.send, x, 0),
        (RuntimeError, "a process group already", dist.init_process_group),
    ]
    if x.device.kind != "cpu":
        cases.append((ValueError, f"is on cpu, and this rank's .* serves {x.device}", dist.all_reduce, x.cpu()))
    for error, message, function, *arguments in cases:
        with pytest.raises(error, match=message):
            function(*arguments)
    with pytest.raises(RuntimeError, match="graph is being captured"), rocm.Graph().capture():
        dist.all_reduce(x)
    dist.all_reduce(x)
    assert x.tolist() == [SIZE, 2 * SIZE]


def check_mean_in_half_precision():
    largest = rocarray.asarray(numpy.float16([60000]))
    with rocm.profiler.profile() as profile:
        dist.all_reduce(largest, ReduceOp.AVG)
    assert largest.tolist() == [60000]
    assert dist.get_backend() == "mpi" or "all_reduce" in [row.name for row in profile.kernels]


if "calls" in sys.argv:
    for case in [
        *(Case("float32", layout, async_op) for layout in ("offset", "strided") for async_op in (False, True)),
        Case("float32", shape=()), Case("float32", shape=(0, 2)), Case("float32", shape=(100_001,)),
    ]:
        case.movements()
        case.lists()
        case.reductions(ReduceOp.SUM)
    for check in (
        check_uneven_sizes, check_overlap, check_scalars, check_order, check_order_with_other_libraries, check_pairs,
        check_refusals,
    ):
        check()
if "dtypes" in sys.argv:
    check_mean_in_half_precision()
    for position, dtype in enumerate(DTYPES):
        case = Case(dtype, async_op=position % 2 == 1)
        case.movements()
        for op in operations(dtype):
            case.reductions(op)
for _ in range(6 if "random" in sys.argv else 0):
    shape = tuple(random.integers(1, 5, random.integers(0, 3)))
    case = Case(random.choice(["float32", "int32"]), random.choice(ALL_LAYOUTS), random.random() < 0.5, shape)
    case.movements()
    case.lists()
    case.reductions(random.choice([ReduceOp.SUM, ReduceOp.MAX]))

summary = f"{RANK} of {SIZE} over {dist.get_backend()} on {rocarray.empty(0).device}\n"
dist.destroy_process_group()
assert not dist.is_initialized()
dist.init_process_group(timeout=120)  # a second group, which is left for the exit to end
dist.barrier()
sys.stdout.write(summary)
