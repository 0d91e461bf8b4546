"""What a Python kernel cannot do is an error that names the user's line."""

import importlib.util
import inspect

import numpy
import pytest
from support import cpu_only

import rocarray
from rocarray import kernel
from rocarray.rocm import DeviceError


def endless(x):
    return endless(x)  # here


def with_a_list(a):
    a[0] = [1, 2][0]  # here


def with_try(a):
    try:  # here  # noqa: SIM105
        a[0] = 1
    except ValueError:
        pass


def unknown_name(a):
    a[0] = 1
    a[1] = missing  # here  # noqa: F821


def float_index(a):
    a[a[0] / 2] = 1  # here


def too_many_indices(a):
    a[0, 0] = 1  # here


def whole_array(a):
    a[0] = a + 1  # here


def too_large(a):
    a[0] = a[0] + 1000  # here


def complex_store(a):
    a[0] = a[0] * 1j  # here


def two_shapes(a):
    x = 1
    if a[0]:
        x = (1, 2)
    a[0] = x  # here


def changing_shape(a):
    kernel.shared_array(a.size, float)  # here


def narrow_atomic(a):
    kernel.atomic_add(a, 0, 1)  # here


def fourth_axis(a):
    kernel.thread_index(3)  # here


def host_function(a):
    a[0] = numpy.random.random()  # here


def returning(a):
    return a[0]  # here


def recursing(a):
    a[0] = endless(a[0])


@pytest.mark.parametrize(
    ("function", "error", "words"),
    [
        (with_a_list, SyntaxError, "a list is not supported"),
        (with_try, SyntaxError, "`try` is not supported"),
        (unknown_name, NameError, "'missing' is not defined"),
        (float_index, TypeError, "an index must be an integer, not a numpy.float64"),
        (too_many_indices, IndexError, "too many indices"),
        (whole_array, TypeError, "not a 1-d array of int8"),
        (too_large, OverflowError, "1000"),
        (complex_store, TypeError, "take its .real"),
        (two_shapes, TypeError, "'x' is a tuple of length 2 on one path and a Python int on another"),
        (changing_shape, TypeError, "shape must be a constant"),
        (narrow_atomic, TypeError, "not of int8"),
        (fourth_axis, ValueError, "0, 1 or 2"),
        (host_function, TypeError, "random cannot be called"),
        (returning, TypeError, "cannot return a value"),
        (recursing, ValueError, "recursive"),
    ],
    ids=lambda value: value.__name__ if inspect.isfunction(value) else "",
)
@cpu_only
def test_the_line_at_fault_is_named(function, error, words, device):
    lines, first = inspect.getsourcelines(endless if function is recursing else function)
    [line] = [first + offset for offset, text in enumerate(lines) if "# here" in text]
    with pytest.raises(error, match=words) as caught:
        kernel(function)[1, 1](rocarray.zeros(2, "b"))
    if error is SyntaxError:
        assert (caught.value.filename, caught.value.lineno) == (__file__, line)
    else:
        assert f'File "{__file__}", line {line},' in str(caught.value).splitlines()[-2]


@kernel
def put(a, index):
    a[index] = 1


@cpu_only
def test_bad_launches_are_refused(device):
    a = rocarray.zeros(2)
    for error, words, launch in [
        (TypeError, "needs a grid and a block", lambda: put(a, 0)),
        (TypeError, r"put\[grid, block\]", lambda: put[1]),
        (TypeError, "missing a required argument: 'index'", lambda: put[1, 1](a)),
        (TypeError, "rocarray.asarray", lambda: put[1, 1](numpy.zeros(2), 0)),
        (OverflowError, "64 bits", lambda: put[1, 1](a, 2**63)),
        (ValueError, "read-only", lambda: put[1, 1](rocarray.broadcast_to(a, (2,)), 0)),
        (TypeError, "only an array's elements", lambda: put[1, 1](a[0], ())),
        (ValueError, "threads", lambda: put[1, 2000](a, 0)),
        (TypeError, "Python function", lambda: kernel(len)),
        (RuntimeError, "only by a kernel", kernel.barrier),
    ]:
        with pytest.raises(error, match=words):
            launch()
    assert a.tolist() == [0, 0]


@cpu_only
@pytest.mark.parametrize("index", [2, -3, 2**62])
def test_the_cpu_checks_indices(index, device):
    line = put.__wrapped__.__code__.co_firstlineno + 2
    with pytest.raises(DeviceError, match=f"out of bounds .*line {line}, in put"):
        put[1, 1](rocarray.zeros(2), index)


def load(path, text):
    path.write_text(text)
    spec = importlib.util.spec_from_file_location("users", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cpu_only
def test_a_path_stays_text_in_a_failed_assertion(tmp_path, device):
    module = load(tmp_path / 'a"); %s \\ ??é.py', "def check(a):\n    assert a[0] > 0\n")
    with pytest.raises(DeviceError) as caught:
        kernel(module.check)[1, 1](rocarray.zeros(1))
    assert f'an assertion failed (File "{module.__file__}", line 2' in str(caught.value)


@cpu_only
def test_source_that_is_missing_or_has_changed_is_not_used(tmp_path, device):
    module = load(tmp_path / "edited.py", "def fill(a):\n    a[0] = 1\n")
    (tmp_path / "edited.py").write_text("def fill(a):\n    a[0] = 2\n")
    with pytest.raises(ValueError, match="has changed since it was loaded"):
        kernel(module.fill)[1, 1](rocarray.zeros(1))
    with pytest.raises(ValueError, match="cannot be found"):
        kernel(eval("lambda a: None"))[1, 1](rocarray.zeros(1))
