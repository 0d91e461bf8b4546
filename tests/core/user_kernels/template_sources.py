"""Kernels of both kinds, and the source that a GPU's compiler gets for them. It needs no device."""

from rocarray import ElementwiseKernel, ReductionKernel
from rocarray._core.codegen import gpu
from rocarray._core.codegen.description import Apply, Description, Load, Operand, Skeleton, Stepping, Store
from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.types import TYPE_CHARS
from rocarray._core.user_kernels import program
from rocarray._core.user_kernels.templates import fusing, sources

EXTREME = """
struct Best {
    double value; long long at;
    __device__ Best(double value, long long at = -1) : value(value), at(at) {}
};
__device__ Best better(const Best& a, const Best& b) {
    return a.value > b.value || (a.value == b.value && a.at < b.at) ? a : b;
}
"""
total = ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", "total")
argmax = ReductionKernel(
    "T x", "int64 at, T top", "Best(x, _J)", "better(a, b)", "at = a.at; top = a.value", "-1e300", "argmax", "Best",
    preamble=EXTREME,
)  # fmt: skip
gather = ElementwiseKernel(
    "raw T table, int64 row, T gain", "T y, raw int32 uses",
    "y = table[{int(row), 1}] * gain + table[i % table.size()]; atomicAdd(&uses[row], 1)", "gather",
)  # fmt: skip
HELPER = "#define GAIN {0}\n__device__ T helper(T x) {{ return x * T(GAIN); }}"
twice = ElementwiseKernel("T x", "T y", "y = helper(x)", "twice", preamble=HELPER.format(2))
wave = ElementwiseKernel("T x", "T y", "y = sin(helper(x))", "sin", preamble=HELPER.format(3))


def fused_source(char, target):
    """`wave(twice(x) + x)` as one kernel."""
    code = bytes([TYPE_CHARS.index(char)])
    first, second = (fusing.as_loop(kernel._kernel, 1, code * 2, ()) for kernel in (twice, wave))
    steps = Load(0), Apply(first, (0, 0)), Apply(OPS["add"].loop(char * 2), (0, 1)), Apply(second, (2, 0)), Store(1, 3)
    operands = (Operand(char, False, Stepping.VECTOR, 0, None),) * 2
    description = Description(operands, steps, (), Skeleton.ELEMENTS, 1, 0, 2, 1, 0, False, False)
    return gpu.generate(description, target), first, second


def compile_all(compiler, target):
    """The code of each kernel, by a label."""
    built = {}

    def build(label, kernel, chars, layout, *rest):
        codes, write = bytes(map(TYPE_CHARS.index, chars)), sources.elementwise if rest else sources.reduction
        source = write(kernel._kernel, codes, bytes(layout), set(), *rest)
        built[label] = program.build(source, (), [sources.symbol(kernel.name)], compiler, target).code

    for char in "feD":
        build(f"total {char}", total, char * 2, (2, 0, 1, 1, 1, 1))
        build(f"gather {char}", gather, f"{char}l{char}{char}i", (2, 0, 2, 0, 255, 255, 2, 0, 1, 1, 2, 0), False)
        source, *loops = fused_source(char, target)
        assert all(fusing.can_run(loop, compiler, target) for loop in loops), char
        built[f"fused {char}"] = compiler.compile(source, target)
    build("total of all", total, "bb", (1, 1, 0, 0, 1, 0))
    build("argmax", argmax, "dld", (4, 0, 2, 0, 2, 0, 2, 2))
    return built
