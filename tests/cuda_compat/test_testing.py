"""The decorators in `cupy.testing` pass what agrees with NumPy, and fail each kind of disagreement."""

import unittest

import numpy
import pytest

import rocarray.cuda_compat as cp
from rocarray.cuda_compat import testing


def either(ours, theirs):
    return lambda xp: (ours if xp is cp else theirs)(xp)


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        (either(lambda xp: xp.ones(2), lambda xp: xp.zeros(2)), "Mismatched"),
        (either(lambda xp: xp.ones(2, "f"), lambda xp: xp.ones(2)), "different dtypes"),
        (either(lambda xp: xp.ones(()), lambda xp: xp.ones(2)), "shape"),
        (either(lambda xp: xp.ones((2, 2)).T, lambda xp: xp.ones((2, 2))), "c_contiguous"),
        (either(lambda xp: numpy.ones(2), lambda xp: xp.ones(2)), "differ in type"),
        (either(lambda xp: (xp.ones(2),) * 2, lambda xp: xp.ones(2)), "number of results"),
        (either(lambda xp: xp.ones(-1), lambda xp: xp.ones(1)), "Only cupy"),
        (either(lambda xp: xp.ones(1), lambda xp: xp.ones(-1)), "Only numpy"),
        (either(lambda xp: xp.ones(1)[2], lambda xp: xp.ones(-1)), "Different types"),
        (lambda xp: xp.ones(-1), "Both cupy and numpy raise"),
        (lambda xp: None, "must return"),
    ],
)
def test_a_disagreement_fails(test, complaint):
    with pytest.raises(AssertionError, match=complaint):
        testing.numpy_cupy_allclose()(test)()


def test_tolerances_and_accepted_errors():
    close = either(lambda xp: xp.full(1, 1.001, "f"), lambda xp: xp.ones(1, "f"))
    testing.numpy_cupy_allclose({numpy.float32: 1e-2, "default": 0})(close)()
    testing.numpy_cupy_array_almost_equal(2)(close)()
    testing.numpy_cupy_array_equal(accept_error=ValueError)(lambda xp: xp.ones(-1))()
    for decorator in (testing.numpy_cupy_array_almost_equal(decimal=4), testing.numpy_cupy_equal()):
        with pytest.raises(AssertionError):
            decorator(close)()


@testing.for_dtypes("f?F")
@testing.for_orders("CF")
@testing.numpy_cupy_array_equal(strides_check=True)
def test_decorators_stack_beside_fixtures(xp, dtype, order, device):
    return testing.shaped_arange((2, 3), xp, dtype, order), testing.shaped_random((2,), xp, dtype)


def test_sweeps_cover_their_cases_and_name_the_one_that_fails():
    seen = []
    testing.for_all_dtypes(no_bool=True)(lambda dtype: seen.append(dtype))()
    assert len(set(seen)) == 15 and numpy.bool_ not in seen
    seen.clear()
    testing.for_dtypes_combination("fdi", ["a", "b"], full=False)(lambda a, b: seen.append(a + b))()
    assert {"ff", "dd", "ii"} < set(seen) and len(seen) <= 6
    with pytest.raises(ZeroDivisionError) as caught:
        testing.for_orders([1, 0])(lambda order: 1 / order)()
    assert caught.value.__notes__ == ["with order=0"]
    with pytest.raises(unittest.SkipTest):
        testing.for_complex_dtypes()(lambda dtype: unittest.TestCase().skipTest("all"))()


def test_samples():
    assert testing.shaped_arange((3,), dtype="F").tolist() == [1 + 1j, 2 + 2j, 3 + 3j]
    assert testing.shaped_reverse_arange((3,), dtype=bool).tolist() == [False, True, False]
    matrix = testing.generate_matrix((2, 4, 3), numpy, "D", singular_values=[3, 2, 1])
    testing.assert_allclose(numpy.linalg.svd(matrix, compute_uv=False), [[3, 2, 1]] * 2)


@testing.parameterize(*testing.product({"size": [1, 2], "function": [len]}))
class TestPlainClass:
    @pytest.fixture(autouse=True)
    def make_array(self):
        self.array = cp.zeros(self.size)

    def test_attributes_are_there_for_fixtures(self):
        assert self.function(self.array) == self.size


@testing.parameterize({"double": lambda x: 2 * x}, {"double": lambda x: x + x})
@testing.fix_random()
class TestCase(unittest.TestCase):
    def test_functions_are_not_bound_and_numbers_repeat(self):
        assert self.double(4) == 8 and cp.random.random() == cp.random.RandomState(100).random()


def test_a_case_becomes_a_class_for_each_dictionary():
    assert TestCase is None and sum(name.startswith("TestCase_param_") for name in globals()) == 2


def test_requirements():
    assert (
        testing.installed("numpy>=2") and not testing.numpy_satisfies("<2") and not testing.installed("no-such-thing")
    )
