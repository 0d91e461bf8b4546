"""The launcher of the primitives' kernels."""

import numpy
import pytest
from support import assert_same, cpu_only, one_gpu

import rocarray
from rocarray._core.primitives.kernel import Written, call_on_views, kernel
from rocarray._core.strided import positions

AFFINE = """
#include "for_each.h"
struct Affine { const i64* in; f64* out; const f64* absent; f64 scale; i64 shift; };
RA_INLINE void affine_one(const Affine& p, i64 i) { p.out[i] += p.absent ? 0 : p.in[i] * p.scale + p.shift; }
RA_FOR_EACH(affine, Affine, affine_one)
"""


@pytest.mark.parametrize("count", [0, 1, 257, 100_003])
def test_each_index_runs_once_with_every_kind_of_argument(device, count):
    values, out = (rocarray.arange(count + 1) * 2)[1:], rocarray.ones(count)  # both are still only recorded
    kernel(out.device, AFFINE, "affine").for_each(count, values, Written(out), None, 0.5, -3)
    assert_same(out, numpy.arange(count) - 1.0)


@cpu_only
def test_bad_arguments_are_refused(device):
    out = rocarray.ones(3)
    affine = kernel(out.device, AFFINE, "affine")
    with pytest.raises(TypeError, match="in memory"):
        affine.for_each(3, positions(out.device, (3,), (1,)), Written(out), None, 1.0, 0)
    with pytest.raises(ValueError, match="at most 500"):
        affine.launch(1, 1, *range(501))


@one_gpu
def test_numpy_is_never_given_a_gpus_memory(device):
    with pytest.raises(ValueError, match="cannot use NumPy on an array on"):
        call_on_views("sort", numpy.ndarray.sort, Written(rocarray.ones(3)))
