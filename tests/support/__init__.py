"""What the tests share: comparison with NumPy, sample arrays, devices and fresh processes."""

from support.comparison import assert_same, like_numpy
from support.devices import cpu_and_one_gpu, cpu_only, one_gpu, real_gpu
from support.processes import run_script
from support.samples import (
    ALL_DTYPES,
    ALL_LAYOUTS,
    BOOL,
    COMPLEX,
    FLOATS,
    INEXACT,
    INTEGERS,
    NUMBERS,
    ONE_OF_EACH_KIND,
    REALS,
    SIGNED,
    UNSIGNED,
    Sampler,
    special_values,
)

__all__ = [
    "ALL_DTYPES",
    "ALL_LAYOUTS",
    "BOOL",
    "COMPLEX",
    "FLOATS",
    "INEXACT",
    "INTEGERS",
    "NUMBERS",
    "ONE_OF_EACH_KIND",
    "REALS",
    "SIGNED",
    "UNSIGNED",
    "Sampler",
    "assert_same",
    "cpu_and_one_gpu",
    "cpu_only",
    "like_numpy",
    "one_gpu",
    "real_gpu",
    "run_script",
    "special_values",
]
