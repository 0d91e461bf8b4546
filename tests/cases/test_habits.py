"""Things that NumPy scripts do without thinking, which a drop-in replacement has to get right."""

import copy
import io
import math
import pickle
import random

import numpy
import pytest
from support import like_numpy

case = like_numpy(raises=False)


@case
def test_elements_swap_and_rows_do_not(xp):
    a, m, shuffled = xp.arange(5), xp.arange(6).reshape(3, 2), xp.arange(6)
    a[0], a[4] = a[4], a[0]
    a.flat[1], a.flat[2] = a.flat[2], a.flat[1]
    m[0, 0], m[2, 1] = m[2, 1], m[0, 0]
    m[[0, 1]] = m[[1, 0]]
    m[1], m[2] = m[2], m[1]  # rows are views, so both become the same
    random.Random(1).shuffle(shuffled)
    return a, m, shuffled


@like_numpy(source=["a.sum()", "a[2]", "a.dot(a)", "next(iter(a))", "xp.add(1, 2)", "a.argmax()"], raises=False)
def test_a_scalar_result_is_immutable(xp, source):
    a = xp.arange(4)
    total = kept = eval(source, {"xp": xp, "a": a})
    total += 1
    total *= 0.5
    a += 7
    return total, kept, a


@case
def test_a_scalar_result_acts_as_a_number(xp):
    mean, top = xp.arange(4.0).mean(), xp.arange(4).max()
    text = f"{mean:.2f} {top:03d} {mean}", "%d %.1f" % (top, mean), str(mean), hex(top)  # noqa: UP031
    counts = len(range(top)), "abcd"[top], "abcd"[:top], [0] * top, {3: "found"}[top], xp.zeros(top).shape
    numbers = round(mean), math.sqrt(mean), math.floor(mean), math.isnan(mean), int(mean), complex(top)
    return text, counts, numbers, round(mean, 1), max(mean, top), sorted([top, mean]), divmod(top, 2), sum([top, top])


@case
def test_python_scalars_are_weak(xp):
    small, single = xp.ones(2, "uint8"), xp.ones(2, "float32")
    weak = small + 200, single * 0.1, single * 1j, small * 0.5, small > 300, single.sum() * 0.1, 2**single
    in_routines = xp.where(single > 0, single, 0.1), xp.maximum(small, 3), xp.clip(single, 0, 0.5)
    return weak, in_routines, single * numpy.float64(2), small + numpy.int8(1), single * xp.asarray(2.0)


@like_numpy(
    statement=[
        *("small + 300", "small - -1", "small[0] = 256", "xp.array([-1], 'u1')"),
        *("small += 0.5", "small /= 2", "small += xp.ones(2, 'i8')", "single *= 1j", "xp.sqrt(single, out=small)"),
        *("xp.copyto(small, single)", "small += xp.ones((2, 2), 'u1')", "bool(small)", "small[0.0]", "-(small > 0)"),
    ],
    raises=True,
)
def test_what_would_lose_data_is_refused(xp, statement):
    exec(statement, {"xp": xp, "small": xp.ones(2, "uint8"), "single": xp.ones(2, "float32")})


@case
def test_results_keep_the_memory_order(xp):
    f, turned = xp.asfortranarray(xp.ones((3, 4))), xp.ones((2, 3, 4)).transpose(1, 2, 0)
    results = [(a + 1, a.copy(), xp.copy(a), a.astype("f"), xp.zeros_like(a), a > 0, a.cumsum(0)) for a in (f, turned)]
    return results, (f + 1).flags.f_contiguous, (f + 1).T.flags.c_contiguous, f.ravel("K").base is not None


@like_numpy(
    write=["a[::2] = -1", "a += 1", "a[[0, 1]] = 9", "a[::-1].sort()", "a.fill(3)", "a.view('u1')[:] = 0"],
    raises=False,
)
def test_a_value_is_taken_before_a_later_write(xp, write):
    a = xp.arange(6.0)
    before = a * 2, a.sum(), a[1], a.copy(), a[[1, 2]], a > 2, xp.roll(a, 1), xp.concatenate([a, a]), a[:3]
    exec(write, {"a": a})
    return before, a


@like_numpy(raises=False, ulp=4)
def test_numpys_functions_accept_the_array(xp):
    a = xp.arange(6.0).reshape(2, 3)
    results = numpy.mean(numpy.exp(a), axis=0), numpy.ones(3) + a, numpy.sin(a), numpy.concatenate([a, a])
    results += numpy.add.reduce(a), numpy.where(a > 1, a, 0), numpy.linalg.norm(a, axis=0), numpy.zeros_like(a)
    host = numpy.ones(3)
    host += a[1]
    return results, [type(each) is type(a) for each in results], numpy.asarray(a), numpy.shape(a), host


@case
def test_an_array_from_nested_arrays(xp):
    a = xp.arange(3.0)
    mixed = xp.array([[a[0], 1], [2, a.sum()]]), xp.array([a, numpy.ones(3), [1, 2, 3]]), xp.array((a[0] > 0, 2))
    return xp.array([a, a * 2]), mixed, xp.array([x * x for x in a]), xp.mean([a, a], axis=0), xp.array([[a]], "i1")


@like_numpy(
    table=[
        ("# t;v\n1;2.5\n\n2;3.5\n", {"delimiter": ";"}),
        ("t,v\n1,2\n3,4\n", {"delimiter": ",", "skiprows": 1, "unpack": True, "dtype": int}),
        ("1 nan 1e300\n", {"usecols": (1, 2), "ndmin": 2}),
    ],
    raises=False,
)
def test_text_files_and_printing(xp, table):
    read, file = xp.loadtxt(io.StringIO(table[0]), **table[1]), io.StringIO()
    xp.savetxt(file, read, fmt="%.3g")
    with xp.printoptions(precision=1, suppress=True):
        return read, str(read), repr(read), f"{read[0]}", file.getvalue()


@like_numpy(layouts=["C", "F", "reversed"], raises=False)
def test_saving_pickling_and_copying(xp, sample):
    a, file, archive = sample((2, 3), "i8"), io.BytesIO(), io.BytesIO()
    xp.save(file, a)
    xp.savez(archive, a, total=a.sum())
    copies = pickle.loads(pickle.dumps({"a": a}))["a"], copy.deepcopy([a])[0], copy.copy(a)
    a += 1
    loaded = numpy.load(io.BytesIO(file.getvalue())), dict(xp.load(io.BytesIO(archive.getvalue())))
    return loaded, copies


@case
def test_index_helpers(xp):
    y, x = xp.mgrid[0:3, 0:1:4j]
    a = xp.arange(12).reshape(3, 4)
    picked = a[xp.ix_([0, 2], [1, 3])], a[xp.s_[::2, 1]], a[xp.triu_indices(3)], a[xp.where(a > 8)]
    top = xp.unravel_index(a.argmax(), a.shape)
    return xp.r_[1:4, 0, x[0]], xp.c_[y[:, 0], y[:, 1]], picked, a[top], sum(xp.ogrid[:2, :3])


@case
def test_assignment_through_flat_and_parts(xp):
    z = xp.zeros((3, 3), complex)
    z.flat[::4] = 1
    z.imag[0] = 2
    z.T.flat[[1, 2]] = [5, 6]
    z.real += 1
    z[:, 1].imag *= 3
    z.ravel()[-1] = 7
    z.T.ravel()[0] = 8  # a copy
    return z


@pytest.mark.filterwarnings("error")
@case
def test_an_errstate_block(xp):
    with xp.errstate(divide="ignore", invalid="ignore", over="ignore"):
        v = xp.arange(3.0)
        return v / 0, xp.arange(3) // 0, xp.arange(3) % 0, xp.log(v - 1), xp.exp(v * 1000), xp.geterr()["divide"]


@case
def test_python_walks_over_an_array(xp):
    m = xp.arange(6).reshape(3, 2)
    (a, b), *rest = m
    walked = list(zip(*m.T, strict=True)), list(reversed(m)), sum(m), max(m[:, 0]), dict(enumerate(m[0]))
    return a, b, rest, walked, 3 in m, 9 in m, len(m), any(m[0]), len(set(m.ravel() % 2))
