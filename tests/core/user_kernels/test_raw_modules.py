"""Compiling raw kernels: names, templates, variables, options, errors, attributes, the cache and pickles."""

import copy
import io
import pickle
from pathlib import Path

import pytest
from core.user_kernels.raw_sources import EXPRESSIONS, kernel, module
from support import cpu_and_one_gpu, cpu_only, one_gpu, run_script

import rocarray
from rocarray import rocm
from rocarray._core.user_kernels import kernel_names

FILL = 'extern "C" __global__ void fill(int* out) { *out = VALUE; }'


def first_of(launch, *args):
    out = rocarray.zeros(1, "i4")
    launch((1,), (1,), (out, *args))
    return out.item()


@pytest.mark.parametrize(("number", "dtype"), [(0, "f4"), (1, "u4"), (2, "i8")])
def test_each_name_expression_gives_its_instance(device, number, dtype):
    x = rocarray.arange(4, dtype=dtype)
    module().get_function(EXPRESSIONS[number])((1,), (4,), (x, 5))
    assert x.tolist() == [5 * (number + 1) * value for value in range(4)]


def test_a_kernel_needs_no_c_linkage_and_may_have_a_name_of_the_c_library(device):
    x = rocarray.arange(3, dtype="i4")
    module().get_function("negate")((1,), (3,), (x,))
    assert x.tolist() == [0, -1, -2]
    assert first_of(module().get_function("sync")) == 7


def test_variables_are_shared_by_the_module_s_kernels_and_by_arrays(device):
    weights, launches = module().get_global("weights"), module().get_global("launches").view("i4")
    assert (weights.shape, weights.dtype, weights.device) == ((12,), "u1", device)
    assert module().get_global("preset").view("f8").tolist() == [2.5]
    out = rocarray.zeros(3, "f4")
    launches[:] = 100
    with rocm.Stream():
        weights.view("f4")[:] = rocarray.arange(3) * 2
    module().get_function("weigh")((1,), (3,), (out,))
    count_tens = module().get_function("count_tens")  # a macro defines it
    count_tens((1,), (1,), (3,), stream=rocm.Stream())
    assert (launches.tolist(), out.tolist()) == ([131], [0, 5, 10])
    with pytest.raises(TypeError, match="takes an integer of 4 bytes"):
        count_tens((1,), (1,), (1.5,))


@one_gpu
def test_each_device_has_its_own_variables(device):
    shared, results = module(), []
    for place, value in ((device, 2), ("cpu", 4)):
        with rocm.device(place):
            shared.get_global("weights").view("f4")[:] = value
    for place in (device, "cpu"):
        results.append(rocarray.zeros(1, "f4", device=place))
        shared.get_function("weigh")((1,), (1,), results[-1:])
    assert [result.item() for result in results] == [5, 10]


@pytest.mark.parametrize("name", ["absent", "scale<int, 1>", "", "a b", "é", "weights"])
def test_a_missing_kernel_is_named_beside_those_that_there_are(device, name):
    with pytest.raises(rocm.DeviceError, match=f"no kernel named {name!r}; it has .*'weigh'"):
        module().get_function(name)


@pytest.mark.parametrize("name", ["absent", "environ", "", "weigh"])
def test_a_missing_variable_is_named(device, name):
    with pytest.raises(rocm.DeviceError, match=f"no variable named {name!r}"):
        module().get_global(name)


@cpu_and_one_gpu
def test_options_are_part_of_what_a_kernel_is(device):
    assert [first_of(rocarray.RawKernel(FILL, "fill", (f"-DVALUE={value}",))) for value in (3, 4)] == [3, 4]


@cpu_and_one_gpu
def test_macros_with_ordinary_names_overloads_and_kernels_that_are_left_out_do_no_harm(device):
    source = """
        #define T 5
        #define size int
        #if 0
        __global__ void absent() {}
        #endif
        __global__ void twice(int) {}
        __global__ void twice(float) {}
        __global__ void fill(int* out) { *out = VALUE; }  // no new line"""
    assert first_of(rocarray.RawKernel(source, "fill", ["-DVALUE=T", "-DN=1"])) == 5


@cpu_and_one_gpu
def test_a_compile_error_points_at_the_user_s_line(device):
    broken, log = rocarray.RawKernel('\n\nextern "C" __global__ void k() {\n  undeclared = 1;\n', "k"), io.StringIO()
    with pytest.raises(rocm.CompileError, match=r"kernel\.cu[:(]4\b.*undeclared") as caught:
        broken.compile(log_stream=log)
    assert "__ra_signature" not in str(caught.value) and str(caught.value) in log.getvalue()


@cpu_and_one_gpu
def test_a_name_expression_that_names_nothing_is_a_compile_error(device):
    with pytest.raises(rocm.CompileError, match=r"name_expressions[:(]1\b.*absent"):
        rocarray.RawModule(code="__global__ void k() {}", name_expressions=["absent"]).compile()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, TypeError, "exactly one"),
        ({"code": "", "path": "a"}, TypeError, "exactly one"),
        ({"code": b""}, TypeError, "code must be a str"),
        ({"code": "\0"}, ValueError, "NUL"),
        ({"code": "", "options": "-O3"}, TypeError, "tuple of strings"),
        ({"code": "", "options": [3]}, TypeError, "must be a str"),
        ({"code": "", "backend": "gcc"}, ValueError, "unknown backend"),
        ({"code": "", "name_expressions": "k<int>"}, TypeError, "tuple of strings"),
        ({"code": "", "name_expressions": ["k\n#error"]}, ValueError, "not a name expression"),
        ({"path": "a", "name_expressions": ["k"]}, ValueError, "need source"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, error, message):
    with pytest.raises(error, match=message):
        rocarray.RawModule(**arguments)


def test_attributes_can_be_read_and_two_can_be_set(device):
    places = kernel("places")
    assert len(places.attributes) == 10 and places.attributes["max_threads_per_block"] == 1024
    places.max_dynamic_shared_size_bytes, places.preferred_shared_memory_carveout = 50_000, 25
    assert (places.max_dynamic_shared_size_bytes, places.preferred_shared_memory_carveout) == (50_000, 25)
    for name, value in (("max_dynamic_shared_size_bytes", 1 << 20), ("preferred_shared_memory_carveout", 101)):
        with pytest.raises(ValueError, match=f"{name} must be from"):
            setattr(places, name, value)
    with pytest.raises(AttributeError):
        places.num_regs = 1


def test_a_cooperative_launch_runs_or_is_refused_whole(device):
    x = rocarray.ones(64, "f4")
    axpy = kernel("axpy", enable_cooperative_groups=True)
    axpy((2,), (32,), (2, x.copy(), x, 64))
    if device.kind != "cpu":
        with pytest.raises(rocm.DeviceError, match="too many blocks"):
            axpy((100_000,), (1024,), (2, x.copy(), x, 64))
    assert x.tolist() == [3] * 64


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_kernels_and_modules_can_be_pickled_and_copied(device, duplicate):
    x = rocarray.ones(1, "f4")
    duplicate(module()).get_function(EXPRESSIONS[0])((1,), (1,), (x, 2))
    duplicate(module().get_function(EXPRESSIONS[0]))((1,), (1,), (x, 3))
    again = duplicate(kernel("axpy", enable_cooperative_groups=True))
    again((1,), (1,), (1, x.copy(), x, 1))
    assert (x.item(), again.name, again.enable_cooperative_groups) == (12, "axpy", True)


def test_a_pickle_of_the_first_release_loads(device):
    assert first_of(pickle.loads(Path(__file__).with_name("raw_kernel_v1.pickle").read_bytes())) == 3


@cpu_and_one_gpu
def test_a_second_process_compiles_nothing_and_printf_reaches_its_output(device, tmp_path):
    script = r"""
        import rocarray
        with rocarray.rocm.profiler.profile() as profile:
            source = 'template <int N> __global__ void k(float x) { printf("%d %.1f\\n", N, x); }'
            rocarray.RawModule(code=source, name_expressions=["k<4>"]).get_function("k<4>")(1, 1, (2.5,))
            rocarray.rocm.synchronize()
        print(sum(record.kind == "compile" for record in profile._records))
    """
    for compiles in ("1", "0"):
        output = run_script(script, device=str(device), env={"ROCARRAY_CACHE_DIR": tmp_path}).stdout
        assert sorted(output.splitlines()) == [compiles, "4 2.5"]


@cpu_only
def test_a_crash_on_the_cpu_is_an_exception(device):
    script = """
        import rocarray
        module = rocarray.RawModule(code='''
            __device__ int dive(int n) { volatile int room[99]; room[0] = n; return dive(n + 1) + room[0]; }
            __global__ void write(int* p, int block) { __syncthreads(); if (blockIdx.x == block) *p = 1; }
            __global__ void divide(int* p, int by) { *p = 10 / (*p * by); }
            __global__ void recurse(int* p, int n) { *p = dive(n); }''')
        x = rocarray.ones(1, "i4")
        for name, pointer, number in (("write", None, 37), ("divide", x, 0), ("recurse", x, 0), ("write", x, 3)):
            try:
                module.get_function(name)(64, 2, (pointer, number))
            except rocarray.rocm.DeviceError as error:
                print(error)
        print(x, flush=True)
        import ctypes; ctypes.string_at(8)
    """
    result = run_script(script, check=False)
    first, *_, overrun, last = result.stdout.splitlines()
    assert first.startswith("write failed on cpu, in thread 0 of block (37, 0, 0): it touched memory")
    assert overrun.startswith("recurse failed") and last == "[1]"
    assert result.returncode == -11, "a crash outside a kernel must still end the process"


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ('extern "C" __global__ void a(int* p) { if (p) { f(p); } } __global__\nvoid b() {}', {"a": "a", "b": "b"}),
        ("__global__ void __launch_bounds__(N) a() {} void __global__ b(); __device__ void c() {}", {"a": "a"}),
        ("namespace m::n { namespace { __global__ void a() {} } } __global__ void b() {}", {"a": "m::n::a", "b": "b"}),
        ("template <int> __global__ void a() {} __global__ void b() {} namespace n { __global__ void b() {} }", {}),
        ("#if A\n__global__ void a(int) {}\n#else\n__global__ void a(char) {}\n#endif", {"a": "a"}),
        ('// __global__ void a() {}\n#define M \\\n __global__ void b() {}\nauto s = "__global__ void c() {}";', {}),
    ],
)
def test_the_guess_at_kernels_names_spares_a_compile_in_common_cases(source, names):
    assert kernel_names.guess(source) == names


def test_a_variable_need_not_be_aligned_as_an_array_is(device):
    source = """
        __device__ char a[3], b[1001], c[67];
        __global__ void last(int* out) { *out = a[2] + b[1000] + c[66]; }"""
    odd = rocarray.RawModule(code=source)
    for value, name in enumerate("abc", 1):
        odd.get_global(name)[:] = value
        odd.get_global(name)[:] *= 2
    assert [odd.get_global(name).sum().item() for name in "abc"] == [6, 4004, 402]
    assert first_of(odd.get_function("last")) == 12


def test_blocks_add_to_one_total_and_complex_numbers_pass_by_value(device):
    source = """
        #include <cupy/complex.cuh>
        __global__ void total(const float* v, float* out) {
            float mine = v[blockIdx.x * blockDim.x + threadIdx.x];
            for (int gap = 16; gap; gap /= 2) mine += __shfl_down_sync(0xffffffff, mine, gap);
            if (threadIdx.x % 32 == 0) atomicAdd(out, mine);
        }
        template <class T> __global__ void turn(complex<T>* z, complex<T> by) { *z *= by; }"""
    both = rocarray.RawModule(code=source, name_expressions=["turn<float>", "turn<double>"])
    out, single, double = rocarray.zeros(1, "f4"), rocarray.ones(1, "c8"), rocarray.ones(1, "c16")
    both.get_function("total")((40,), (128,), (rocarray.arange(5120, dtype="f4"), out))
    both.get_function("turn<float>")((1,), (1,), (single, rocarray.complex64(2j)))
    both.get_function("turn<double>")((1,), (1,), (double, 3j))
    assert (out.item(), single.item(), double.item()) == (5120 * 5119 // 2, 2j, 3j)
