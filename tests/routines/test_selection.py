"""Taking and putting elements by index or by condition, and `flat`."""

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, cpu_and_one_gpu, like_numpy

import rocarray

pytestmark = cpu_and_one_gpu
MODES = ["raise", "wrap", "clip"]


@like_numpy(dtypes=["int64"], layouts=["C", "F", "reversed"], axis=[None, 0, 1, -1], raises=False)
def test_take(xp, sample, axis):
    a, index = sample((3, 4, 5)), sample((2, 3), low=-3, high=3)
    wild = [xp.take(a, index * 40, axis, mode=mode) for mode in MODES[1:]]
    return xp.take(a, index, axis), a.take([2, -1], axis), a.take(1, axis), a.take([], axis), wild


@like_numpy(dtypes=["int64"], layouts=["C", "F"], mode=MODES, values=[7, [1, 2], range(9), []], raises=False)
def test_put(xp, sample, mode, values):
    a = sample((3, 4))
    a.put(xp.array([[0, -1], [5, 0]]) * (1 if mode == "raise" else 5), values, mode)
    return a


@like_numpy(dtypes=["int64"], layouts=["C", "F"], axis=[0, -1], raises=False)
def test_along_an_axis(xp, sample, axis):
    a, index = sample((4, 3, 4)), sample((4, 1, 4), low=-4, high=4)
    taken = xp.take_along_axis(a, index, axis), xp.take_along_axis(a, index.ravel(), None)
    xp.put_along_axis(a, index, sample((4, 1, 1)), axis)
    return taken, a


@like_numpy(count=[1, 3, 12], mode=MODES, raises=False)
def test_choose(xp, sample, count, mode):
    index = sample((4, 1), "int8", low=0, high=count) - (0 if mode == "raise" else 2)
    return xp.choose(index, [sample(5, "float32"), *range(count - 1)], mode=mode), index.choose(
        sample((count, 2, 1, 1), "int64"), mode=mode
    )


@like_numpy(dtypes=["bool", "int16", "float32", "complex128"], shape=[(0,), (9,), (3, 0), (3, 4, 5)], raises=False)
def test_finding_what_is_not_zero(xp, sample, shape):
    a = sample(shape, special=True, layout="F")
    return [part.copy() for part in (*a.nonzero(), *xp.where(a))], xp.argwhere(a), xp.flatnonzero(a), xp.extract(a, a)


@like_numpy(dtypes=["int64"], layouts=["C", "F"], axis=[None, 0, 1], raises=False)
def test_repeat_and_compress(xp, sample, axis):
    a = sample((4, 6))
    counts = sample(a.size if axis is None else a.shape[axis], low=0, high=3)
    repeated = [a.repeat(given, axis) for given in (0, 3, [2], counts, counts * 0, counts.tolist())]
    return repeated, a.compress(counts, axis), xp.compress([0, 1], a, axis)


@like_numpy(dtypes=["int64"], layouts=["C", "F"], name=["place", "putmask"], values=[5, [1, 2, 3], range(40), []])
def test_writing_through_a_mask(xp, sample, name, values):
    a = sample((4, 5))
    getattr(xp, name)(a, sample(20) > 0, values)
    return a


@like_numpy(raises=False)
def test_select(xp, sample):
    x, y = sample((3, 1), "float32"), sample(4, "int16")
    return xp.select([x > 0, y > 0], [y, x]), xp.select([y > 0], [y], 7), xp.select([True], [1.5], y)


CALLS = """
    a.take(12); a.take(i, 2); a.take(i * 1.0); a.take([1.5]); a.take(i > 0); a.take(i, mode="x"); a[:0].take([0], 0)
    a[:0].take([0], 0, mode="wrap"); a[:0].take([1], 1); a[0, 0].take([0, -1]); a.take(i, out=xp.zeros(3, int))
    a.take(i, out=xp.zeros(2, int)); a.take(i, out=xp.zeros(3, 'i2')); xp.take([4, 5, 6], i); a.T.take([-13])
    a.put([12], 1); a[:0].put([0], 1); xp.put([1], [0], 1); xp.broadcast_to(a, (3, 4)).put(0, 1); a.T.put(i + 10, 1)
    xp.take_along_axis(a, i, 0); xp.take_along_axis(a, a * 1.0, 0); xp.take_along_axis(a, a, 0)
    xp.take_along_axis(a, a[:, :0], 1); xp.put_along_axis(a, i, -1, None) or a
    i.choose([1, 2]); (-i).choose(1, 2, 3); i.choose([]); (i * 1.0).choose([1, 2, 3]); xp.choose(1, [4, 5])
    i.choose(a[:, :3], out=xp.zeros(3)); i.choose([i, a[0], i])
    xp.argwhere(a[0, 0]); xp.argwhere(a[0, 1]); xp.flatnonzero(3)
    a.compress([[1]]); a.compress([0, 0, 0, 1], 0); a.compress([1, 0, 0, 0], 0); a.compress([])
    a.repeat(-1); a.repeat(i - 1, 0); a.repeat(i, 1); a.repeat([[1]]); a.repeat(i * 1.0, 0); a.repeat(2, 2)
    xp.repeat(3, 2); a[:0].repeat(2, 1); a[:0].repeat([], 0); a.repeat(True); a.repeat(i[2], 1)
    xp.place(a, [1], 1); xp.putmask(a, [1], 1); xp.putmask(a, a, a * 0.5); xp.putmask(a, a, 2.5) or a
    xp.place(a, a * 0, []) or a; xp.select([], []); xp.select([a], [a]); xp.select([a > 0], [a, a])
    a.flat[12]; a.flat[[12]]; a.flat[1, 2]; a.flat == 3; a.flat > 3; len(a.flat); list(a.T.flat)
    xp.array(a.T.flat); a.T.flat.copy(); a.flat.base is a; list(a[0, 0].flat); list(a[:0].flat)
"""


@like_numpy(call=[call.strip() for line in CALLS.strip().splitlines() for call in line.split(";")])
def test_edges_and_bad_arguments(xp, call):
    return eval(call, {"xp": xp, "a": xp.arange(12).reshape(3, 4), "i": xp.array([1, 0, 2])})


def test_take_writes_to_an_output_of_the_same_or_a_higher_kind(device):
    assert_same(rocarray.arange(4).take([3, 1], out=rocarray.zeros(2)), numpy.array([3.0, 1.0]))
    with pytest.raises(TypeError, match="does not suit"):
        rocarray.ones(4, "float32").take([3, 1], out=rocarray.zeros(2, "int64"))


@like_numpy(dtypes=["int64"], layouts=ALL_LAYOUTS, raises=False)
def test_flat_reads_and_writes_in_c_order(xp, sample):
    a, seen = sample((3, 4)), []
    for key in (slice(None), slice(1, None, 5), slice(None, None, -2), slice(0), xp.array([[1], [-1]]), [3, 3]):
        seen.append(a.flat[key])
        a.flat[key] = sample(2)
    a.flat[a.ravel() > 0] = [1, 2, 3]
    a.flat[-5] = 9
    seen += [a.copy(), a.flat[-5], a.flat[a.ravel() > 1]]
    a.flat = [1, 2, 3, 4, 5]
    walker = a.flat
    return seen, a, [(walker.index, walker.coords, next(walker)) for _ in range(6)]


@pytest.mark.parametrize("order", "CF")
def test_a_put_that_fails_writes_nothing(device, order):
    a = rocarray.zeros((2, 3), int, order)
    with pytest.raises(IndexError, match="index 6 is out of bounds"):
        a.put(rocarray.array([0, 6]), 1)
    assert not a.any()


def test_a_numpy_array_takes_the_result(device):
    out = numpy.zeros(2, int)
    assert rocarray.arange(5).take([4, 1], out=out) is out and out.tolist() == [4, 1]


def test_a_flat_iterator_as_an_operand_stays_on_its_device(device, monkeypatch):
    monkeypatch.setattr(rocarray.flatiter, "__array__", lambda *_, **__: pytest.fail("it was copied to the host"))
    a, b = rocarray.arange(6).reshape(2, 3).T, rocarray.zeros(6, int)
    b[:] = a.flat
    results = [rocarray.array(a.flat), rocarray.asarray([a.flat])[0], rocarray.add(a.flat, 0), b * 0 + a.flat, b]
    assert [result.tolist() for result in results] == [[0, 3, 1, 4, 2, 5]] * 5


def test_a_0d_array_has_no_indices():
    with pytest.raises(ValueError, match="0d arrays"):
        rocarray.nonzero(1)


@like_numpy(mode=MODES, index=[2**63, [2**64 - 1]], raises=OverflowError)
def test_a_python_integer_beyond_int64_does_not_wrap_into_an_index(xp, mode, index):
    return xp.arange(3).take(index, mode=mode)


@pytest.mark.parametrize("choice", [300, -1])
def test_select_refuses_a_choice_beyond_an_unsigned_type(device, choice):
    with pytest.raises(TypeError, match=f"{choice} does not fit"):
        rocarray.select([[True, False]], [choice], rocarray.zeros(2, "uint8"))


@like_numpy(layouts=["C", "offset"], share=[0, 0.001, 0.5, 1], raises=False)
def test_a_mask_of_many_tiles(xp, sample, share):
    mask = sample(300_001, "uint8", low=0, high=256)
    mask *= sample(mask.size, "float32", low=0, high=1) < share
    return xp.flatnonzero(mask.view(bool)), sample(mask.size, "float32")[mask.view(bool)]


CHANGES_IN_PLACE = [
    "put(a, i, values)",
    "putmask(a, xp.arange(12) % 5 == 0, values)",
    "place(a, xp.arange(12) % 5 == 0, values)",
    "put_along_axis(a, i[None], values, 0)",
    "put_along_axis(a, i[:, None], values[:, None], 1)",
    "fill_diagonal(a, values)",
]


@pytest.mark.parametrize("call", CHANGES_IN_PLACE)
def test_a_numpy_array_is_changed_in_place(device, call):
    def changed(library, xp):
        whole = numpy.arange(48.0).reshape(4, 12)
        a = whole[::-1, ::4] if "i[None]" in call else whole[1:, ::3]
        names = {"xp": xp, "a": a, "i": xp.array([1, 0, 2]), "values": xp.array([-1.0, -2.0, -3.0])}
        assert eval(f"library.{call}", {"library": library, **names}) is None
        return whole.tolist()

    assert changed(rocarray, rocarray) == changed(numpy, rocarray) == changed(rocarray, numpy) == changed(numpy, numpy)


def test_a_numpy_array_is_left_alone_by_a_change_that_fails(device):
    a = numpy.zeros(3)
    with pytest.raises(IndexError):
        rocarray.put(a, rocarray.array([0, 3]), 1)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        rocarray.put(a, [0], 1)
    with pytest.raises(TypeError, match="was given a list"):
        rocarray.put([0], [0], 1)
    assert not a.any()
