"""The launcher of the primitives' kernels."""

import numpy
import pytest
from support import assert_same, cpu_only, one_gpu

import rocarray
from rocarray._core.drivers.errors import CompileError
from rocarray._core.primitives import kernel as launcher
from rocarray._core.primitives.kernel import Written, call_on_views, kernel, kernels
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


SEVERAL = """
#include "for_each.h"
struct Cells { i64* at; };
RA_INLINE void add_one(const Cells& p, i64 i) { p.at[i] += 1; }
RA_INLINE void double_one(const Cells& p, i64 i) { p.at[i] *= 2; }
RA_FOR_EACH(add, Cells, add_one)
RA_FOR_EACH(made_badly, Cells, no_such_function)
#ifdef RA_KERNEL
RA_RESIDENT_KERNEL(64, (1 + 1)) written_badly(Cells p) {
    if (p.at) {
        no_such_function();
    }
}
#else
extern "C" void written_badly(const Cells* p, long task) {
    no_such_function();
}
#endif
RA_FOR_EACH(twice, Cells, double_one)
"""


@pytest.mark.parametrize(("at_once", "entries"), [(1, ("add", "twice")), (2, ("twice", "add"))])
def test_only_the_kernels_that_are_asked_for_are_compiled(device, monkeypatch, at_once, entries):
    monkeypatch.setattr(launcher, "compiles_at_once", lambda device: at_once)
    cells = rocarray.arange(300)
    first, second = kernels(cells.device, SEVERAL, *entries)
    first.for_each(300, Written(cells))
    with rocarray.rocm.profiler.profile() as profile:
        second.for_each(300, Written(cells))
    assert not profile.compiles
    assert_same(cells, 2 * numpy.arange(300) + (2 if entries[0] == "add" else 1))


def test_a_kernel_that_does_not_compile_raises_at_each_launch(device):
    cells = rocarray.arange(3) + 1
    for _ in range(2):
        with pytest.raises(CompileError, match="no_such_function"):
            kernels(cells.device, SEVERAL, "written_badly")[0].launch(1, 1, Written(cells))
    assert_same(cells, numpy.arange(1, 4))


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
