"""Basic indexing and assignment."""

import random

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, assert_same, like_numpy

import rocarray


def random_key(rng, shape):
    """Mostly valid: now and then an integer is out of range, or there is a part too many."""

    def limit(length):
        return rng.choice([None, rng.randint(-length - 2, length + 2)])

    parts = [
        rng.randint(-length - 1, length)
        if rng.random() < 0.3
        else slice(limit(length), limit(length), rng.choice([None, None, 1, 2, -1, -2, 3, 2**62]))
        for length in (*shape, 1)[: rng.choice([len(shape)] * 4 + list(range(len(shape) + 2)))]
    ]
    for extra in (None, None, Ellipsis):
        if rng.random() < 0.25:
            parts.insert(rng.randint(0, len(parts)), extra)
    return parts[0] if len(parts) == 1 and rng.random() < 0.5 else tuple(parts)


def test_random_indices_select_what_numpy_selects(device):
    rng = random.Random(1)
    for _ in range(600):
        shape = [rng.choice([0, 1, 2, 3, 5, 5]) for _ in range(rng.randint(0, 6))]
        model = numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape)
        whole = ours = rocarray.array(model)
        for _ in range(2):
            key = random_key(rng, model.shape)
            try:
                model = model[key]
            except IndexError:
                with pytest.raises(IndexError):
                    ours[key]
                break
            ours = ours[key]
            assert_same(ours, model, where=f"{shape}[{key}]")
            assert rocarray.isscalar(ours) == numpy.isscalar(model)
            if numpy.isscalar(model):
                break
            assert ours.base is whole


def test_random_assignments_write_what_numpy_writes(device):
    rng = random.Random(2)
    model = numpy.zeros((5, 6), numpy.int64)
    ours = rocarray.array(model)
    for turn in range(150):
        key = random_key(rng, model.shape)
        try:
            shape = model[key].shape
        except IndexError:
            continue
        shape = [rng.choice([1, length, length]) for length in shape[rng.randint(0, 1) :]]
        value = turn + numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape)
        model[key] = value
        ours[key] = rng.choice([rocarray.array, numpy.array])(value)
        assert_same(ours, model, where=f"[{key}]")


@like_numpy(
    raises=True,
    key=[1.0, "x", 2**70, 3, -4, (0, 0, 0), (..., ...), slice(1.0), slice(0, 1, 0), [0.5], (None,) * 63, {}],
)
def test_a_bad_index_is_refused(xp, key):
    return xp.empty((3, 4))[key]


@like_numpy(raises=False)
def test_an_integer_scalar_gives_a_view_and_a_0d_array_gives_a_copy(xp):
    a = xp.array([[0, 1], [2, 3]])
    scalar = a[0, 1]
    view, copies = a[scalar], (a[xp.array(1)], a[numpy.array(1, "u1")])
    a[xp.array(1), numpy.int8(0)] = 7
    return view, copies, a[scalar:], a[xp.array(1), xp.array(-1)]


@like_numpy(raises=IndexError)
def test_a_float_array_is_no_index(xp):
    return xp.empty(3)[xp.array(1.0)]


@like_numpy(dtypes=ALL_DTYPES, raises=False)
def test_elements_are_read_as_python_numbers(sample):
    a = sample((2, 8), special=True)
    return [a.item(position) for position in range(-16, 16)], a.T.item(5), a.item(1, 2), a.item((1, -1)), a.tolist()


@like_numpy(raises=True, index=[(), (6,), (-7,), (2, 0), (0, 0, 0), (1.0,)])
def test_item_refuses_a_bad_index(sample, index):
    return sample((2, 3)).item(*index)


VALUES = [True, 3, -1, 300, 2**63, 2**70, 2.7, -0.0, 1e300, numpy.nan, 2j, None, "3", [1], numpy.int64(300)]
VALUES += [numpy.float32(1.5), numpy.float64("inf"), numpy.array(300), numpy.uint64(2**64 - 1), 2**53 + 1]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@like_numpy(dtypes=["bool", "int8", "uint8", "int64", "uint64", "float16", "float32", "complex64"])
def test_assigned_numbers_are_converted_or_refused_as_by_numpy(xp, dtype):
    a = xp.zeros(len(VALUES), dtype)
    errors = []
    for place, value in enumerate(VALUES):
        try:
            a[place] = value
        except (TypeError, ValueError, OverflowError) as error:
            errors.append((place, type(error)))
    return a, errors


@like_numpy(value=[[1, 2, 3], [[1, 2, 3]], [1, 2], numpy.ones((1, 1, 3)), numpy.ones((2, 3)), (4,), range(3), [1, [2]]])
def test_host_sequences_are_assigned_by_numpys_rules(xp, value):
    a = xp.zeros(3)
    a[:] = value
    return a


def test_a_column_is_read_whole_before_the_row_that_it_crosses_is_written(device):
    a = rocarray.asarray(numpy.arange(16).reshape(4, 4))
    a[1] = a[:, 2]
    assert a[1].tolist() == [2, 6, 10, 14]  # NumPy gives 10 for the 6


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_overlapping_assignment_reads_before_it_writes(sample):
    a = sample((9, 9))
    a[1:] = a[:-1]
    a[...] = a.T
    a[2] += 1
    a[3, 4] *= 2
    return a


@like_numpy(raises=False)
def test_assignment_takes_nested_arrays_and_host_values_at_the_call(xp, sample):
    a, b, host = xp.zeros((3, 2)), sample(2), numpy.ones(2)
    a[0] = host
    host[:] = 5
    a[1:] = [b, [b[1], 3]]
    return a


@like_numpy(raises=ValueError)
def test_an_element_takes_no_array(xp):
    xp.zeros(3)[0] = xp.ones(2)


@like_numpy(raises=ValueError, write=["index", "fill", "real", "operator"])
def test_a_read_only_array_takes_no_write(xp, write):
    a = xp.zeros(3)
    a.flags.writeable = False
    actions = {
        "index": lambda: a[1:].__setitem__(0, 1),
        "fill": lambda: a.fill(1),
        "real": lambda: setattr(a, "real", 1),
        "operator": lambda: a.__iadd__(1),
    }
    actions[write]()


def test_assigning_complex_to_real_warns(device):
    a = rocarray.zeros(2)
    with pytest.warns(numpy.exceptions.ComplexWarning):
        a[:] = rocarray.array([1 + 2j, 3j])
    assert a.tolist() == [1, 0]


@like_numpy(raises=False)
def test_iteration_length_and_membership(xp):
    a = xp.array([[1, 2, 3], [4, 5, 6]])
    return list(a), list(a[0]), list(reversed(a)), len(a), 5 in a, 7 in a, None in a, list(a[:0])


@like_numpy(raises=TypeError, action=[len, iter])
def test_a_0d_array_is_no_sequence(xp, action):
    return action(xp.array(1.0))


def test_an_element_is_read_again_at_each_replay_of_a_graph(device):
    a, out, graph = rocarray.array([1.0, 2.0]), rocarray.array([0.0]), rocarray.rocm.Graph()
    with graph.capture():
        out[0] = a[1]
    a[1] = 5
    graph.replay()
    assert out.tolist() == [5]
