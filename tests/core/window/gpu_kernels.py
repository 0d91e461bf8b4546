"""The kernels that real calls make on a GPU, and what hipRTC makes of them. Each function needs a fresh process."""

import importlib
import sys
from unittest import mock

import numpy
from support.code_objects import Comgr
from support.fusion import fused
from support.processes import REPOSITORY

import rocarray as xp
from rocarray._core.codegen import gpu
from rocarray._core.drivers import registry

# Each is an expression in the contiguous arrays a and b, and their dtype.
STREAMING = [
    *(("a + b", dtype) for dtype in ("float32", "float64", "float16", "uint8")),
    ("xp.negative(a)", "complex128"),
    ("a[:, :128].copy()", "float32"),
    ("a + b[0]", "float32"),
    ("a + b[:, :1]", "float32"),
    ("xp.exp(a)", "float32"),
    ("a.astype('float16')", "float32"),
    ("xp.where(a > b, a * 2 + b, 0)", "float32"),
    ("a.sum()", "float32"),
    ("a.sum()", "float16"),
    ("a.sum(axis=0)", "float32"),
    ("a.sum(axis=1)", "float64"),
    ("a.argmax()", "float32"),
    ("a.var()", "float32"),
]
OTHERS = [
    ("a[1:, 1:] + b[:-1, :-1]", "float32"),
    ("xp.broadcast_to(a, (8, 256, 256))[:, 1:, 1:] * 2", "float32"),
    ("a[::2, ::-3] // b[::2, ::3]", "int64"),
    ("a / b", "complex64"),
    ("a**b", "float64"),
    ("xp.sin(a)", "float32"),
    ("xp.full_like(a, 2)", "int16"),
    ("xp.arange(1000) * 2", "int64"),
    ("a + b.T", "float32"),
    ("xp.ascontiguousarray(a.T)", "complex128"),
    ("xp.roll(a, 1, 1) - xp.roll(a, -1, 0)", "float32"),
    ("xp.concatenate([a, b], axis=1)", "float32"),
    ("a.reshape(-1, 4).sum(axis=1)", "float32"),
    ("a.reshape(16, -1, 16).max(axis=1)", "float32"),
    ("a[1:, 1:].sum()", "float32"),
    ("a.argmin(axis=0)", "float64"),
    ("a.std(axis=0)", "complex128"),
    ("a.any(axis=1)", "bool"),
    ("xp.nanstd(a, axis=1)", "float32"),
    ("a / xp.sqrt((a * a).sum(axis=1, keepdims=True))", "float32"),
    ("a[:, :-3] / a[:, :-3].max(axis=1, keepdims=True)", "float32"),
    ("xp.i0(a)", "float64"),
    ("(a * b).sum(axis=1), (a - b).max(axis=1)", "float64"),
]


def _descriptions(action):
    """Those that `action` launches and this process has not seen before."""
    xp.rocm.synchronize()
    with mock.patch.object(gpu, "generate", wraps=gpu.generate) as generate, fused():
        kept = action()
        xp.rocm.synchronize()
    del kept
    return [call.args[0] for call in generate.call_args_list]


def of_calls():
    """The descriptions for each of STREAMING and OTHERS."""
    found = {}
    for expression, dtype in STREAMING + OTHERS:
        names = {"xp": xp, **{name: xp.asarray(numpy.ones((256, 256), dtype)) for name in "ab"}}
        found[expression, dtype] = _descriptions(eval(f"lambda: ({expression})", names))
    return found


def _workloads():
    sys.path.insert(0, str(REPOSITORY / "benchmarks"))
    return importlib.import_module("workloads").GROUPS


def of_programs(*groups):
    """The descriptions for each of the benchmarks' programs, with everything fused."""
    builders = {name: build for group in groups for name, build in _workloads()[group].items()}
    return {name: _descriptions(build(xp, 1 / 4096)) for name, build in builders.items()}


def of_workloads(*names):
    """The same for some programs and kernels, at a size at which a thread of a reduction takes several runs."""
    builders = _workloads()["programs"] | _workloads()["kernels"]
    return {name: _descriptions(builders[name](xp, 1 / 1024)) for name in names}


def compile_for_amd(descriptions, target, comgr_path):
    """The KernelCode of every kernel, under the key of its description."""
    compiler, comgr = registry.new_compiler("hip"), Comgr(comgr_path)
    return {
        key: [comgr.kernels(compiler.compile(gpu.generate(description, target), target)) for description in listed]
        for key, listed in descriptions.items()
    }
