"""Random programs give the same bits with fusion on and off, and NumPy's values.

RANDOM_PROGRAM_SEEDS=100:600 gives the second tier that range of seeds instead of its own.
"""

import concurrent.futures
import contextlib
import ctypes
import itertools
import os

import numpy
import pytest
from support import assert_same, cpu_only
from support.fusion import fused, unfused
from support.random_programs import Writer, numpy_scope
from support.tiers import tiers

import rocarray

MORE_SEEDS = range(*map(int, os.environ.get("RANDOM_PROGRAM_SEEDS", "7:28").split(":")))


class Run:
    """One execution of a program, and all that it has seen."""

    def __init__(self, xp, inputs):
        self.seen = []
        self.owners = []
        self.scope = numpy_scope(self.observe) | {name: xp.array(array) for name, array in inputs.items()}
        if xp is rocarray:
            self.scope.update(xp=xp, export=self.export)

    def observe(self, array):
        self.seen.append(array.get() if isinstance(array, rocarray.ndarray) else numpy.array(array))

    def export(self, array):
        """On the CPU, NumPy reads and writes at the address with no flush. On a GPU the array stands in for that."""
        address = array.data.ptr
        if array.device.kind != "cpu":
            return array
        self.owners.append(array)
        first = numpy.frombuffer((ctypes.c_char * array.itemsize).from_address(address), array.dtype)
        return numpy.lib.stride_tricks.as_strided(first, array.shape, array.strides)

    def execute(self, lines):
        for line in lines:
            exec(line.source, self.scope)

    def results(self):
        """All observations, and then every result. Exports sort first, so no flush comes before them."""
        for name in sorted(name for name in self.scope if name[1:].isdigit()):
            self.observe(self.scope[name])
        return self.seen


def run_in_steps(inputs, lines):
    """Run unfused beside NumPy, which takes over each inexact result once that has been found close to its own."""
    ours, theirs = Run(rocarray, inputs), Run(numpy, inputs)
    with unfused(), numpy.errstate(all="ignore"):
        for line in lines:
            ours.execute([line])
            theirs.execute([line])
            if line.inexact:
                got, want = ours.scope[line.inexact], theirs.scope[line.inexact]
                rtol = {"float16": 2e-2, "float32": 1e-5, "float64": 1e-13}  # NumPy adds columns in sequence
                assert_same(got, want, rtol=rtol, order=False, where=line.source)
                theirs.scope[line.inexact] = got.get()[()]
        return ours.results(), theirs.results()


def run_fused(device, inputs, lines):
    run, stream = Run(rocarray, inputs), rocarray.rocm.Stream()

    def execute(place, stretch):
        with rocarray.rocm.device(device), stream if place in ("stream", "both") else contextlib.nullcontext():
            run.execute(stretch)

    with fused(), concurrent.futures.ThreadPoolExecutor(1) as other_thread:
        for place, stretch in itertools.groupby(lines, lambda line: line.place):
            if place in ("thread", "both"):
                other_thread.submit(execute, place, list(stretch)).result()
            else:
                execute(place, stretch)
        return run.results()


def check(device, writer, ordinary):
    inputs, lines = writer.program(ordinary)
    print(*(f"{line.place:7}{line.source}" for line in lines), sep="\n")
    stepped, expected = run_in_steps(inputs, lines)
    assert_same(stepped, expected, order=False, signed_zeros=False)
    assert_same(run_fused(device, inputs, lines), stepped)


@pytest.mark.parametrize("seed", tiers(range(7), first=range(4)))
def test_a_random_program(device, seed):
    check(device, Writer(seed), 10)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", MORE_SEEDS)
def test_longer_random_programs(device, seed):
    check(device, Writer(seed), 30)


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("seed", MORE_SEEDS[::5])
def test_random_programs_on_arrays_that_are_split_and_renamed(device, seed):
    check(device, Writer(seed, shapes=[(260, 2100), (40, 110, 128)], dtypes=["float64", "int32", "float32"]), 30)
