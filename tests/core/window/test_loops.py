"""Every loop skeleton, at the sizes where its runs, waves, blocks, tiles and splits end."""

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, like_numpy, one_gpu
from support.fusion import fused

import rocarray

pytestmark = pytest.mark.every_gpu

EDGES = (1, 3, 4, 5, 31, 32, 33, 63, 64, 65, 255, 257, 511, 512, 513, 1023, 1025, 4099, 40_001)


@like_numpy(dtypes=["uint8", "float32", "complex128"], layouts=["C", "offset", "reversed"], raises=False)
def test_flat_elements(xp, sample):
    return [sample(size) + sample(size) for size in EDGES]


@like_numpy(dtypes=["float32"], layouts=ALL_LAYOUTS, raises=False)
def test_broadcast_elements(xp, sample):
    shapes = [(5, 8), (5, 7), (300, 3), (3, 1100)]
    return [sample(shape) - sample(other) for shape in shapes for other in [shape[1:], (shape[0], 1), ()]]


@like_numpy(dtypes=["uint8", "float64"], raises=False, order=False)
def test_transposed_elements(xp, sample):
    planes = [sample(shape) + sample(shape[::-1]).T for shape in [(16, 16), (33, 70), (64, 96), (100, 17)]]
    return planes, sample((20, 3, 37)).T.copy(), sample((3, 40, 35)).swapaxes(1, 2)[:, ::-1].copy()


@like_numpy(dtypes=["int16"], raises=False)
def test_axes_that_cannot_be_merged(xp, sample):
    a = sample((3,) * 7)[(slice(1, None),) * 7]
    return a + 1, a.sum(axis=(1, 3, 6)), a.max(axis=(0, 2, 5))


def test_more_blocks_than_the_grid_has(device):
    count = rocarray.rocm.get_device_properties().multi_processor_count * 1024 * 256 + 1000
    a = rocarray.arange(min(count, 1 << 26), dtype="int32").astype("complex128")
    assert_same(a.real[-2000:], numpy.arange(a.size - 2000, a.size, dtype="float64"), order=False)


@pytest.mark.exhaustive
@one_gpu
def test_each_skeleton_with_more_blocks_than_one_launch_has(device):
    blocks = rocarray.rocm.get_device_properties().multi_processor_count * 1024 + 3
    values = numpy.random.default_rng(0).integers(0, 100, blocks * 1024 + 1, "int32")

    def program(flat):
        rows, tall = flat[1:].reshape(-1, 4), flat[1:].reshape(-1, 32)
        flat += 1
        return flat, tall.T.copy(), rows.max(1), rows - rows.min(1, keepdims=True)

    with fused():
        found = program(rocarray.asarray(values))
    assert_same(found, program(values))


@like_numpy(dtypes=["int8", "int64"], layouts=["C", "offset"], raises=False)
def test_rows(xp, sample):
    return [sample((rows, length)).sum(axis=1) for length in EDGES for rows in (1, 3, 70)[: 2 + (length < 600)]]


@like_numpy(dtypes=["int32"], layouts=["C", "offset", "strided"], raises=False)
def test_columns(xp, sample):
    shapes = [(2, 3), (1, 9, 4), (700, 3), (9000, 4), (67, 36), (3, 2051), (150, 2100), (5, 70, 16), (300, 2, 2)]
    return [sample(shape).sum(axis=-2) for shape in shapes]


@like_numpy(dtypes=["int32"], raises=False)
def test_runs_that_cross_the_end_of_an_axis(xp, sample):
    a = sample((9, 11, 14))[:, :10, :6]
    return a.sum(), a.sum(axis=0), a.sum(axis=(0, 2)), a.argmax(), a.T.argmin()


@like_numpy(dtypes=["float32"], raises=False)
def test_folds_of_nothing_and_of_one(xp, sample):
    empty, single = sample((3, 0, 5)), sample((4, 1, 5))
    return empty.sum(axis=1), empty.prod(), empty.sum(axis=0).shape, single.max(axis=1), single[0, 0, :1].sum()


@pytest.mark.parametrize("shape", [(3, 5), (40, 36), (9, 1300), (2000, 2)], ids=str)
def test_boxes_in_every_skeleton(device, shape):
    def program(a):
        out = a * 3
        out[1:, : shape[1] // 2] -= a[:-1, -(shape[1] // 2) :]
        out[:, -1] = 7
        return out

    host = numpy.random.default_rng(0).integers(-99, 99, shape, "int32")
    a = rocarray.asarray(host)
    for finish in (lambda out: out, lambda out: out.max(axis=0), lambda out: out.sum()):
        with fused():
            result = finish(program(a))
        assert_same(result, finish(program(host)))


@pytest.mark.parametrize("shape", [(517, 515), (9, 35, 1001)], ids=str)
def test_stacked_rows_end_with_the_array(device, shape):
    def program(a):
        out = a.copy()
        out[..., 1:-1, 1:] = a[..., 2:, :-1] - 3 * a[..., :-2, 1:]
        return out

    host = numpy.random.default_rng(0).integers(-99, 99, shape, "int32")
    with fused():
        assert_same(program(rocarray.asarray(host)), program(host))


@pytest.mark.parametrize("dtype", ["uint8", "int64"])
def test_boxes_that_cut_through_runs(device, dtype):
    def program(xp, a, shift):
        return xp.roll(a, (1, shift), (0, 1)) - xp.roll(a, -shift, 1)

    host = numpy.random.default_rng(0).integers(0, 99, (21, 64), dtype)
    a = rocarray.asarray(host)
    for shift in (1, 3, 15, 33, 63):
        with fused():
            results = program(rocarray, a, shift), program(rocarray, a, shift).max(axis=1)
        assert_same(results, (program(numpy, host, shift), program(numpy, host, shift).max(axis=1)))


def test_rows_at_the_limit_of_one_round(gpu):
    def program(a):
        centred = a * 3 - a.max(axis=1, keepdims=True)
        return centred - (centred * a).sum(axis=1, keepdims=True, dtype="int32")

    for length in (12, 13, 16, 20, 260, 4096, 4100):
        host = numpy.random.default_rng(0).integers(-99, 99, (5, length), "int32")
        with fused():
            assert_same(program(rocarray.asarray(host)), program(host))
    host = numpy.random.default_rng(0).integers(-99, 99, (22_001, 12), "int32")
    assert_same(rocarray.asarray(host).max(axis=1), host.max(axis=1))


def test_a_bool_view_may_hold_any_byte(device):
    flags = rocarray.asarray(numpy.array([0, 1, 2, 255] * 9, "uint8")).view(bool)
    assert_same((flags.sum(), flags.astype("int16")), (numpy.int64(27), numpy.array([0, 1, 1, 1] * 9, "int16")))


@pytest.mark.exhaustive
@pytest.mark.devices(gpus=1)
def test_offsets_past_32_bits(device):
    if rocarray.rocm.get_device_properties().total_memory < 6 << 30:
        pytest.skip("the device has too little memory")
    big = rocarray.empty((33, 1 << 27), "uint8")
    corner = big[:, :40]
    corner[...] = rocarray.arange(33 * 40).reshape(33, 40)
    expected = numpy.arange(33 * 40).reshape(33, 40).astype("uint8")
    assert_same(
        (corner + 1, corner.T.copy(), corner.sum(axis=0), corner.max(axis=1)),
        (expected + 1, expected.T.copy(), expected.sum(axis=0), expected.max(axis=1)),
    )
