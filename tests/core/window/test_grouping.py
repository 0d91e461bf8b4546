"""Which operations share a kernel, what is stored, and that each rule of legality holds."""

import numpy
import pytest
from support import Sampler, assert_same
from support.fusion import fused, fused_launches, unfused

import rocarray

SHAPE = (18, 20)


def chain(xp, a, b):
    return xp.where(a > b, a * 2 + b, abs(b) - 1).astype("float64")


def several_outputs(xp, a, b):
    total = a + b
    return total, total * a, total > 0


def transposed_use(xp, a, b):
    return (a + b).T * 2


def in_place(xp, a, b):
    a += b
    a *= a
    b[...] = a - b
    return a, b


def swap(xp, a, b):
    kept = a.copy()
    a[...] = b
    b[...] = kept
    return a, b


def disjoint_columns(xp, a, b):
    a[:, ::2] = b[:, 1::2] * 2
    a[:, 1::2] += a[:, ::2]
    b[:, ::2] = a[:, 1::2]
    return a, b


def disjoint_halves(xp, a, b):
    a[:, :10] += 1
    a[:, 10:] *= a[:, :10]
    return a


def sibling_folds(xp, a, b):
    product = a * b
    return product.max(axis=1), (product + a).min(axis=1), product


def boxes(xp, a, b):
    out = 4 * a
    out[1:] -= a[:-1]
    out[:, :-1] -= a[:, 1:]
    out[0] = b[3]
    out[2:4, 7] = 9
    return out * b


def rolled(xp, a, b):
    return xp.roll(a, 1, 0) + xp.roll(a, -1, 1) - 2 * a


def joined(xp, a, b):
    return xp.concatenate([a[:, :8], b[:, :12]], axis=1).max(axis=0)


def counted(xp, a, b):
    return a + xp.eye(*SHAPE, dtype="float32")


def read_after_shifted_write(xp, a, b):
    a[1:] = b[1:] * 2
    return a[:-1] + 1, a


def write_after_shifted_read(xp, a, b):
    before = a[:-1] + 1
    a[1:] = b[1:]
    return before, a


def write_after_shifted_write(xp, a, b):
    a[:-1] = b[1:]
    a[1:] = b[:-1]
    return a


def read_as_another_type(xp, a, b):
    a[...] = b
    return a.view("int32") + 1


def read_reversed(xp, a, b):
    return (a + b)[::-1, ::-1] * a


def read_broadcast(xp, a, b):
    return (a + b)[:1] * a


def use_of_a_fold(xp, a, b):
    return a - a.max(axis=0, keepdims=True)


def reversed_use_of_a_fold(xp, a, b):
    return a - a.max(axis=1, keepdims=True)[::-1]


def use_of_a_fold_along_the_other_axis(xp, a, b):
    return a[:, :18] - a[:, :18].max(axis=1)


def use_of_columns_as_rows(xp, a, b):
    return a[:, :18] - a[:, :18].max(axis=0)[:, None]


def update_before_a_second_pass(xp, a, b):
    a *= b
    return a - a.max(axis=1, keepdims=True), a


def rows_shifted_twice(xp, a, b):
    lowered = a - a.max(axis=1, keepdims=True)
    return lowered * b - lowered.min(axis=1)[:, None]


def work_on_each_row(xp, a, b):
    span = a.max(axis=1) - a.min(axis=1)
    span += 1
    return (a / span[:, None]).argmax(axis=1), span


def rows_replace_what_they_read(xp, a, b):
    a *= b[:, :1]
    b[:, 0] += a.max(axis=1)
    a -= b[:, :1]
    return a, b


def box_of_a_result(xp, a, b):
    out = a - a.max()
    out[1:, 2:] += out.min()
    return out


def overwrite_of_a_fold(xp, a, b):
    a.max(axis=1, out=b[0, :18])
    b[...] = a
    return b


def folds_along_different_axes(xp, a, b):
    return a.max(axis=0), a.max(axis=1)


def box_that_reads_its_neighbours(xp, a, b):
    out = a + b
    out[0] = out[1]
    return out


ONE_KERNEL = [
    *(chain, several_outputs, transposed_use, in_place, swap, disjoint_columns, disjoint_halves, sibling_folds),
    *(boxes, rolled, joined, counted),
]
TWO_KERNELS = [
    *(read_after_shifted_write, write_after_shifted_read, write_after_shifted_write, read_as_another_type),
    *(read_reversed, read_broadcast, use_of_a_fold, overwrite_of_a_fold, folds_along_different_axes),
    *(box_that_reads_its_neighbours, reversed_use_of_a_fold, use_of_a_fold_along_the_other_axis),
    use_of_columns_as_rows,
]
ONE_KERNEL_ON_A_GPU = [
    *(rows_shifted_twice, work_on_each_row, rows_replace_what_they_read, box_of_a_result),
    update_before_a_second_pass,
]


def inputs(xp, shape=SHAPE, dtype="float32"):
    sample = Sampler(xp, dtype)
    return sample(shape), sample(shape)


def launches_of(program, shape=SHAPE):
    a, b = inputs(rocarray, shape)
    result, rows = fused_launches(lambda: program(rocarray, a, b))
    assert_same(result, program(numpy, *inputs(numpy, shape)), order=False)
    return rows


@pytest.mark.parametrize("program", ONE_KERNEL)
def test_legal_sequences_become_one_kernel(device, program):
    assert [row.calls for row in launches_of(program)] == [1]


@pytest.mark.parametrize("program", TWO_KERNELS)
def test_hazards_cut_the_group(device, program):
    assert sum(row.calls for row in launches_of(program)) == 2


@pytest.mark.every_gpu
@pytest.mark.parametrize("program", ONE_KERNEL_ON_A_GPU)
@pytest.mark.parametrize("shape", [(300, 3), (7, 301), (3, 4096)], ids=str)
def test_a_gpu_uses_a_rows_fold_in_the_same_kernel(gpu, program, shape):
    assert [row.calls for row in launches_of(program, shape)] == [1]


def test_a_row_that_blocks_share_is_complete_before_it_is_used(gpu):
    assert sum(row.calls for row in launches_of(rows_shifted_twice, (2, 70_001))) == 3


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_softmax_moves_only_its_input_and_output_and_keeps_its_bits(gpu, dtype):
    def softmax(x):
        y = (x - x.mean(1, keepdims=True)) / rocarray.sqrt(x.var(1, keepdims=True) + 1e-5)
        e = rocarray.exp(y - y.max(1, keepdims=True))
        return e / e.sum(1, keepdims=True)

    x = Sampler(rocarray, dtype)((9, 1000))
    result, rows = fused_launches(lambda: softmax(x))
    assert [row.nbytes for row in rows] == [2 * x.nbytes]
    with unfused():
        assert_same(result, softmax(x).get())


def test_dead_temporaries_are_not_stored(device):
    (row,) = launches_of(chain)
    assert row.nbytes == SHAPE[0] * SHAPE[1] * (4 + 4 + 8)


def test_a_dead_temporary_is_stored_for_a_later_group(device):
    rows = launches_of(lambda xp, a, b: (a * b + a)[::-1] - b)
    assert sum(row.nbytes for row in rows) == SHAPE[0] * SHAPE[1] * 4 * (3 + 3)


def test_work_that_nobody_can_see_is_dropped(device):
    (row,) = launches_of(lambda xp, a, b: ((a * b).sum(), a - b)[1])
    assert row.operations == ("subtract",)


def test_a_view_keeps_its_dead_base_stored(device):
    launches_of(lambda xp, a, b: (a * b + 1)[2:5])


def test_a_long_loop_is_cut_between_its_rounds(device):
    def rounds(xp, a, b):
        for _ in range(300):
            a, b = (a * 0.5 + b * 0.25) - 0.125 * (a - b), b * 0.75 + a * 0.125
        return a, b

    rows = launches_of(rounds)
    assert len(rows) <= 2
    assert all(len(row.operations) % 9 == 0 for row in rows)


def test_a_stencil_round_is_one_kernel_that_stores_only_its_results(device):
    def rounds(xp, u, v):
        for _ in range(5):
            both = u * v
            u, v = xp.roll(u, 1, 0) - both, xp.roll(v, 1, 1) + both * 0.25
        return u, v

    (row,) = launches_of(rounds)
    assert (row.calls, row.nbytes) == (5, 5 * 4 * SHAPE[0] * SHAPE[1] * 4)


def test_many_operands_are_spread_over_kernels(device):
    def rows_added(xp, a, b):
        total = a[0] + 0
        for row in range(1, 70):
            total = total + a[row] * row
        return total

    assert sum(row.calls for row in launches_of(rows_added, (70, 33))) >= 3


@pytest.mark.parametrize("shape", [(5, 3), (7, 301), (40, 600), (2, 70_001)], ids=str)
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_the_order_of_summation_ignores_fusion_and_alignment(device, shape, axis):
    sample = Sampler(rocarray)
    a, row, misaligned = sample(shape), sample(shape[1]), sample(shape, layout="offset")
    with unfused():
        product = a * row
        misaligned[...] = product
        expected, shifted = product.sum(axis=axis).get(), misaligned.sum(axis=axis)
    with fused():
        together = (a * row).sum(axis=axis)
    assert_same((together, shifted), (expected, expected))


def test_an_output_that_overlaps_itself_is_never_forwarded(device):
    a, b = inputs(rocarray)
    repeated = rocarray.broadcast_to(a[0], SHAPE)
    repeated.flags.writeable = True
    with fused():
        repeated[...] = b
        seen = repeated + 0
    assert_same(seen, numpy.broadcast_to(a[0].get(), SHAPE), order=False)


def test_a_dying_input_gives_its_memory_to_an_output(device):
    arrays = [rocarray.asarray(numpy.full(1 << 14, float(index))) for index in range(3)]
    rocarray.rocm.reset_peak_memory_stats()
    before = rocarray.rocm.memory_stats()["allocated_bytes"]
    with fused():
        arrays = [array + 1 for array in arrays]
    assert rocarray.rocm.memory_stats()["peak_allocated_bytes"] == before
    assert_same(arrays, [numpy.full(1 << 14, index + 1.0) for index in range(3)])
