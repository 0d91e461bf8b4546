"""Random programs give the same bits with fusion on and off, and NumPy's values."""

import concurrent.futures
import contextlib
import ctypes
import itertools

import numpy
import pytest
from support import assert_same
from support.fusion import fused, unfused
from support.random_programs import Writer

import rocarray

LINES = 40


class Run:
    """One execution of a program, and all that it has seen."""

    def __init__(self, xp, inputs):
        self.seen = []
        self.exported = []
        self.owners = []
        self.scope = {name: xp.array(array) for name, array in inputs.items()}
        self.scope.update(xp=xp, observe=self.observe, export=self.exported.append if xp is numpy else self.export)

    def observe(self, array):
        self.seen.append(array.get() if isinstance(array, rocarray.ndarray) else numpy.array(array))

    def export(self, array):
        """Take the array's address. On the CPU the results are read there, as other code would, with no flush."""
        address = array.data.ptr
        if array.device.kind == "cpu":
            first = numpy.frombuffer((ctypes.c_char * array.itemsize).from_address(address), array.dtype)
            self.owners.append(array)
            array = numpy.lib.stride_tricks.as_strided(first, array.shape, array.strides)
        self.exported.append(array)

    def execute(self, lines):
        for line in lines:
            exec(line.source, self.scope)

    def results(self):
        for array in self.exported:
            self.observe(array)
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


def check(device, seed):
    inputs, lines = Writer(seed).program(LINES)
    print(*(f"{line.place:7}{line.source}" for line in lines), sep="\n")
    stepped, expected = run_in_steps(inputs, lines)
    assert_same(stepped, expected, order=False, signed_zeros=False)
    assert_same(run_fused(device, inputs, lines), stepped)


@pytest.mark.parametrize("seed", range(6))
def test_a_random_program(device, seed):
    check(device, seed)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(6, 40))
def test_many_random_programs(device, seed):
    check(device, seed)
