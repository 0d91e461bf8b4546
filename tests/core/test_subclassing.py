"""Subclasses of ndarray: their type, their hooks and their pickles."""

import copy
import pickle
import re

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray


class Tags:
    """Carries `tag` over to new instances, and through pickles in the way that NumPy's subclasses do."""

    def __array_finalize__(self, parent):
        self.tag = getattr(parent, "tag", None)

    def __reduce__(self):
        function, arguments, state = super().__reduce__()
        return function, arguments, (*state, self.tag)

    def __setstate__(self, state):
        super().__setstate__(state[:-1])
        self.tag = state[-1]


class Tagged(Tags, rocarray.ndarray):
    pass


TAGGED = {rocarray: Tagged, numpy: type("Tagged", (Tags, numpy.ndarray), {})}


def tagged(xp, values, tag="tag", kind=None):
    array = xp.asarray(values).view(kind or TAGGED[xp])
    array.tag = tag
    return array


def outline(xp, result):
    """A result with its subclass, if it has one, and its tag."""
    if isinstance(result, tuple | list):
        return [outline(xp, part) for part in result]
    return result, isinstance(result, Tags) and (type(result).__name__, result.tag)


EXPRESSIONS = """
    a[0]; a[0, 1]; a[0, 1, ...]; a[[1, 0]]; a[a > 1]; list(a); a.T; a.mT; a.real; a.imag; (a * 1j).imag
    a.reshape(4); a.T.reshape(4); a.ravel(); a.flatten(); a.swapaxes(0, 1); a[None].squeeze(); a.view("i8"); a.view()
    a.copy(); copy.copy(a); copy.deepcopy(a); a.astype("f4"); a.astype("f4", subok=False); a.view(xp.ndarray)
    a.astype("f8", subok=False, copy=False); a.to_device(a.device); a.diagonal(); a.repeat(2); a.take([1]); a.take(1)
    -a; abs(a); a + 1; 1 + a; p + a; a * p; a < p; a ** 2; divmod(a, 2); a @ p; p @ a; a[0] @ a[0]; a.dot(p)
    xp.sqrt(a); xp.add(a, 1, subok=False); xp.add(a, p, dtype="f4"); xp.add(a, 1, out=p); xp.add(p, 1, out=a)
    numpy.add(a, 1); numpy.ones(2) + a; numpy.float64(2) * a; numpy.sum(a, 0); numpy.sort(a); a[0, 0, ...] + 1
    xp.add.reduce(a); xp.add.accumulate(a); xp.add.reduceat(a, [0]); xp.add.outer(a[0], p[0]); xp.add.outer(p[0], a[0])
    a.sum(); a.max(0); a.any(1); a.mean(); a.var(0); a.std(1); a.argmax(); a.argmin(0); a.sum(0, out=p[0]); a.trace()
    a.cumsum(); a.argsort(); a.clip(1, 2); a.round(); a.nonzero(); a.conj(); (a * 1j).conj(); xp.count_nonzero(a)
    xp.array(a); xp.array(a, subok=True, ndmin=3); xp.asarray(a); xp.asanyarray(a); xp.asanyarray(a, "f4")
    xp.copy(a); xp.copy(a, subok=True); xp.ascontiguousarray(a); xp.require(a, "f4"); xp.require(a, None, "E")
    xp.zeros_like(a); xp.ones_like(a, subok=False); xp.full_like(a, 2); xp.full_like(p, a); xp.ones_like(a=a)
    xp.broadcast_to(a, (1, 2, 2)); xp.broadcast_to(a, (1, 2, 2), True); xp.broadcast_arrays(a, a[0])
    xp.broadcast_arrays(p, a[0], subok=True); xp.expand_dims(a, 0); xp.atleast_3d(a); xp.moveaxis(a, 0, 1); xp.flip(a)
    xp.concatenate([a, a]); xp.stack([a, a]); xp.where(a > 1, a, p); xp.concatenate([p[:1], p[:1]], out=a)
    xp.roll(a, 1); xp.tile(a, 2); xp.split(a, 2); xp.diff(a); xp.diag(a); xp.diag(a[0]); xp.meshgrid(a[0], p[0])
    xp.take(a, [0, 1], out=p[0]); xp.compress([True], a); xp.isclose(p, a); xp.median(a); xp.nansum(a); xp.kron(p, a)
    xp.lib.stride_tricks.as_strided(a); xp.lib.stride_tricks.sliding_window_view(a, 1, 0, subok=True)
"""


@cpu_and_one_gpu
@like_numpy(raises=False, ulp=2, order=False, line=[line.strip() for line in EXPRESSIONS.strip().splitlines()])
def test_results_have_the_type_that_they_have_in_numpy(xp, line):
    results = {}
    for expression in line.split("; "):
        names = {"a": tagged(xp, [[4.0, 1], [2, 3]]), "p": xp.ones((2, 2)), "xp": xp, "numpy": numpy, "copy": copy}
        results[expression] = outline(xp, eval(expression, names))
    return results


@cpu_only
@like_numpy(raises=False)
def test_views_share_memory_and_name_their_base(xp):
    array = xp.arange(4.0)
    whole = array.view(TAGGED[xp])
    part = whole[1:]
    kept = part
    part += 1
    part[[0]] = 7
    xp.add.at(part, [1, 1], 1)
    part[::-1].sort()
    total = whole.sum()
    total += 1  # a 0-d instance is an array, not a scalar
    bases = whole.base is array, part.base is whole, part[1:].base is whole, whole.copy().base is None
    return array, total, bases, kept is part, xp.asanyarray(whole) is whole, xp.add(array, 0, out=whole) is whole


@cpu_only
@like_numpy(raises=False)
def test_finalize_is_called_once_with_the_parent(xp):
    parents = []

    class Watched(xp.ndarray):
        def __new__(cls, shape, dtype=float, buffer=None, offset=0, strides=None, order=None, label=""):
            return super().__new__(cls, shape, dtype, buffer, offset, strides, order)

        def __array_finalize__(self, parent):
            parents.append(type(parent).__name__)

    made = Watched((2, 3), "i4", order="F", label="x")
    made[...] = 1
    results = [xp.zeros(2).view(Watched), made[0], made.copy(), made + 1, made.T, xp.zeros_like(made), made[[0]]]
    return made, results, parents


@cpu_only
@like_numpy(
    arguments=[
        ((2,), "i8", 8, None),
        ((2, 2), "i4", 4, (4, 16)),
        ((3,), "i8", 16, (-8,)),
        ((0,), "i8", 32, None),
        ((), "i8", 24, None),
        ((5,), "i8", 0, None),
        ((3,), "i8", 8, (16,)),
        ((2,), "i8", 0, (-8,)),
        ((2,), "i8", 0, (8, 8)),
    ]
)
def test_the_constructor_views_a_buffer(xp, arguments):
    shape, dtype, offset, strides = arguments
    memory = xp.arange(6)[1:5]
    view = xp.ndarray(shape, dtype, memory, offset, strides)
    memory += 10
    return view, view.flags.owndata


def test_the_constructor_refuses_host_memory():
    with pytest.raises(TypeError, match="frombuffer"):
        rocarray.ndarray(1, buffer=bytes(8))


@cpu_only
@like_numpy(raises=False, priorities=[(0, 0), (0, 1), (2, 1), (-1, -2)])
def test_the_highest_priority_wraps_the_result(xp, priorities):
    first, second = (
        tagged(xp, [1.0], name, type(name, (TAGGED[xp],), {"__array_priority__": priority}))
        for name, priority in zip("AB", priorities, strict=True)
    )
    return outline(xp, [first + second, second - first, xp.ones(1) + second, first + 1])


@cpu_only
@like_numpy(raises=False)
def test_wrap_gets_the_context_and_decides_the_result(xp):
    calls = []

    class Wrapping(xp.ndarray):
        def __array_wrap__(self, array, context=None, return_scalar=False):
            ufunc, operands, place = context or (None, (), None)
            calls.append((ufunc is xp.divmod, len(operands), place, return_scalar, type(array).__name__))
            return array[()] if return_scalar else super().__array_wrap__(array, context, return_scalar)

    array = xp.arange(1.0, 3).view(Wrapping)
    results = [*xp.divmod(array, 2), array.sum(), xp.negative(array, out=array), array.max(0, keepdims=True)]
    return calls, results, [isinstance(result, Wrapping) for result in results]


def test_a_wrap_with_numpy_1s_signature_is_deprecated_and_its_own_errors_pass():
    class Old(rocarray.ndarray):
        def __array_wrap__(self, array, context=None):
            return "wrapped"

    class Broken(rocarray.ndarray):
        def __array_wrap__(self, array, context=None, return_scalar=False):
            raise TypeError("from the hook")

    with pytest.warns(DeprecationWarning, match="return_scalar"):
        assert -rocarray.ones(1).view(Old) == "wrapped"
    with pytest.raises(TypeError, match="from the hook"):
        rocarray.ones(1).view(Broken) + 1


def overriding(xp, calls):
    class Logged(xp.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs, out=(), **keywords):
            calls.append((ufunc.__name__, ufunc is getattr(xp, ufunc.__name__, ufunc), method, len(out), ufunc.nout))
            inputs, bare = ([x.view(xp.ndarray) if isinstance(x, Logged) else x for x in xs] for xs in (inputs, out))
            if out:
                keywords["out"] = tuple(bare)
            result = super().__array_ufunc__(ufunc, method, *inputs, **keywords)
            return out[0] if out else result if method == "at" else xp.asarray(result).view(Logged)

    return Logged


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_an_override_sees_operators_ufuncs_and_their_methods(xp):
    calls = []
    a, p = xp.arange(1.0, 5).reshape(2, 2).view(overriding(xp, calls)), xp.ones((2, 2))
    a += 1
    xp.add.at(a, [0], 1)
    results = [a + 1, p - a, -a, a > 2, xp.sqrt(a), xp.add(p, p, out=a.copy()), a @ p, xp.vecdot(p, a), a.clip(3, 4)]
    results += [a.sum(), xp.max(a, 1), a.all(0, keepdims=True), xp.add.reduce(a, initial=2), xp.add.accumulate(a, 1)]
    results += [
        xp.add.reduceat(a, [0]),
        xp.add.outer(p[0], a[0]),
        a.sum(0, out=p[0]),
        a[[0]],
        a[a.view(xp.ndarray) > 3],
    ]
    return calls, results, [type(result).__name__ for result in results]


@cpu_only
@like_numpy(["i4", "f2", "f4", "c16"], raises=False, ulp=4, name=["mean", "var", "std"])
def test_an_override_sees_the_sums_in_a_mean_or_variance(xp, dtype, name):
    calls = []
    a = xp.array([[1, 2, 6], [4, 8, 3]], dtype).view(overriding(xp, calls))
    method = getattr(a, name)
    results = [method(0), method(1, keepdims=True), method(1, where=xp.array([True, False, True]))]
    return results, [type(result).__name__ for result in results], ("add", True, "reduce", 0, 1) in calls


@cpu_only
@like_numpy(raises=False)
def test_a_subclass_goes_first_and_may_decline(xp):
    class Declining(xp.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            return NotImplemented

    class Accepting(Declining):
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            return method

    class Reflected(xp.ndarray):
        __array_ufunc__ = None

        def __radd__(self, other):
            return "reflected"

    array = xp.ones(2)
    for refused in (lambda: array + array.view(Declining), lambda: xp.add(array, array.view(Reflected))):
        with pytest.raises(TypeError):
            refused()
    return array.view(Declining) + array.view(Accepting), array.view(Accepting).sum(), array + array.view(Reflected)


CALLS_OF_METHODS = """
    take(a, [1]); take(a, indices=[1], axis=1); put(a, 0, 5); choose(a, [4, 5, 6, 7]); compress([0, 1], a, 0)
    nonzero(a); repeat(a, 2); diagonal(a, 1); trace(a); cumsum(a); cumsum(axis=1, a=a); cumprod(a, 0, "f4")
    argsort(a); argpartition(a, 1); searchsorted(a[0], 1); round(a, 1); clip(a, 1, 2); clip(a, max=1)
    sum(a); mean(a); max(a); argmin(a); reshape(a, 4); transpose(a); squeeze(a)
"""


@cpu_only
@like_numpy(raises=False, order=False, call=[call.strip() for call in re.split("[;\n]", CALLS_OF_METHODS.strip())])
def test_a_function_calls_the_subclasss_own_method(xp, call):
    name, calls = call.partition("(")[0], []

    def method(self, *arguments, **keywords):
        calls.append(name)
        return getattr(xp.ndarray, name)(self, *arguments, **keywords)

    a = xp.arange(4).reshape(2, 2).view(type("Own", (xp.ndarray,), {name: method}))
    return eval(f"xp.{call}"), a, calls


@cpu_only
def test_routines_do_not_compute_with_a_subclasss_own_operators(device):
    def refuse(*arguments, **keywords):
        raise AssertionError("a routine used the subclass's arithmetic")

    kind = type("Hostile", (rocarray.ndarray,), dict.fromkeys(["__array_ufunc__", "__getitem__", "reshape"], refuse))
    host, places = numpy.array([3.0, 1, 2, 1]), numpy.array([2, 0, -1, 1])
    for expression in (
        """
        xp.sort(a); xp.unique(a); xp.cumsum(a); xp.median(a); xp.nanstd(a); xp.take(a, i); p[i]; p[m]; xp.pad(a, 1)
        xp.histogram(a, 2); xp.tril(a); xp.where(m, a, 0); xp.stack([a, a]); xp.diff(a)
        xp.repeat(a, xp.ones(4, int)); xp.isin(a, i); xp.nonzero(m); xp.compress(m, a); xp.outer(a, a); xp.dot(a, a)
    """.strip()
        .replace("\n", ";")
        .split(";")
    ):
        given = {"a": host, "i": places, "m": places > 0}
        ours = {name: rocarray.array(value).view(kind) for name, value in given.items()}
        expected = eval(expression.strip(), {**given, "xp": numpy, "p": host})
        assert_same(eval(expression.strip(), {**ours, "xp": rocarray, "p": rocarray.array(host)}), expected, ulp=2)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_keeps_the_type_and_what_the_subclass_adds(device, protocol):
    original = tagged(rocarray, [[1, 2], [3, 4]]).T
    restored = pickle.loads(pickle.dumps(original, protocol))
    assert (type(restored), restored.tag, restored.device) == (Tagged, "tag", device)
    assert restored.flags.writeable and restored.flags.owndata
    assert_same(restored, numpy.array([[1, 2], [3, 4]]).T)


def test_the_stored_form_of_a_subclasss_pickle_opens():
    instance = rocarray._unpickle_subclass(Tagged)
    instance.__setstate__((1, "<i2", (2,), (0,), b"\1\0\2\0", False, "cpu", "tag"))
    assert (type(instance), instance.tag, instance.tolist()) == (Tagged, "tag", [1, 2])
    assert instance.data.ptr
    with pytest.raises(ValueError, match="given out"):
        instance.__setstate__((1, "<i2", (), (), b"\1\0", False, "cpu", "tag"))
    with pytest.raises(TypeError, match="scalar"):
        rocarray.ones(2)[0].__setstate__((1, "<i2", (), (), b"\1\0", False, "cpu"))


@cpu_only
@like_numpy(raises=False, size=[0, 30, 2000])
def test_repr_names_the_subclass(xp, size):
    array = tagged(xp, xp.arange(size, dtype="i2"))
    return repr(array), str(array)


def test_a_move_keeps_the_type(gpu):
    moved = tagged(rocarray, [1.0]).cpu()
    assert [(type(each), each.tag) for each in (moved, moved.to(gpu), moved.clone())] == [(Tagged, "tag")] * 3


def test_a_view_of_a_scalar_cannot_change_it():
    scalar = rocarray.ones(2)[0]
    scalar.view(Tagged)[...] = 5
    assert scalar == 1
