"""Real compilers describe raw kernels correctly, and precompiled code is checked and loaded."""

import json
import struct

import numpy
import pytest
import standin
from core.user_kernels import raw_sources
from support import cpu_only, nvrtc, one_gpu, rocm_packages, run_script
from support.devices import real_gpus

import rocarray
from rocarray import rocm
from rocarray._core.drivers import code_objects
from rocarray._core.drivers.target import Target
from rocarray._core.runtime.module import toolchain
from rocarray._core.user_kernels import program

SOURCE = raw_sources.KERNELS + raw_sources.MODULE
EXPECTED = {
    "axpy": ("axpy", "f4 c8 p8 i4"),
    "integers": ("integers", "p8 i1 i1 i2 i4 i4 i8 i4"),
    "structs": ("structs", "p8 i1 o32 o32"),
    "nothing": ("nothing", ""),
    "negate": ("_ZN5inner6negateEPi", "p8"),
    "scale<float, 1>": ("_Z5scaleIfLi1EEvPT_S0_", "p8 f4"),
    "scale<unsigned, 1 + 1>": ("_Z5scaleIjLi2EEvPT_S0_", "p8 i4"),
    "&scale<long long,3>": ("_Z5scaleIxLi3EEvPT_S0_", "p8 i8"),
}
BUILD_WITH_HIPRTC = """
    import json, pathlib, sys
    from rocarray._core.drivers import registry
    from rocarray._core.drivers.target import Target
    from rocarray._core.user_kernels import program

    path, source, *expressions = sys.argv[1:]
    built = program.build(source, (), expressions, registry.new_compiler("hip"), Target("hip", "gfx90a", 64))
    pathlib.Path(path).write_bytes(built.code)
    print(json.dumps(built.entries))
"""


def described(entries):
    return {name: (entries[name][0], " ".join(f"{k}{size}" for k, size in entries[name][1])) for name in EXPECTED}


def bundle(code):
    name = b"hipv4-amdgcn-amd-amdhsa--gfx90a"
    return (b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<4Q", 1, 4096, len(code), len(name)) + name).ljust(4096) + code


@pytest.mark.parametrize("version", rocm_packages.VERSIONS)
def test_hiprtc_s_names_and_signatures_agree_with_its_code_object(version, tmp_path):
    arguments = (tmp_path / "code", SOURCE, *raw_sources.EXPRESSIONS)
    entries = json.loads(rocm_packages.require(version).run_script(BUILD_WITH_HIPRTC, *arguments).stdout)
    assert described(entries) == EXPECTED
    code = (tmp_path / "code").read_bytes()
    for whole in (code, bundle(code)):
        code_objects.check(whole, "amd")
        for symbol, parameters in entries.values():
            assert code_objects.amd_parameter_sizes(whole, symbol, "gfx90a:xnack-") == [size for _, size in parameters]
        for length in (30, 60, len(whole) // 2, len(whole) - 1):
            with pytest.raises(ValueError, match="cut short"):
                code_objects.check(whole[:length], "amd")
        with pytest.raises(ValueError, match="other vendor"):
            code_objects.check(whole, "nvidia")


@pytest.mark.parametrize("architecture", ["sm_90", "sm_990"], ids=["cubin", "ptx"])
def test_nvrtc_s_names_and_signatures(architecture):
    built = program.build(SOURCE, (), raw_sources.EXPRESSIONS, nvrtc.compiler(), Target("cuda", architecture, 32))
    assert described(built.entries) == EXPECTED
    code_objects.check(built.code, "nvidia")
    with pytest.raises(ValueError, match="other vendor"):
        code_objects.check(built.code, "amd")


def test_nvrtc_warns_only_of_the_user_s_lines_and_the_cache_keeps_the_warnings():
    for _ in range(2):
        log = program.build("\n__global__ void k() { int idle; }", (), (), nvrtc.compiler(), nvrtc.TARGET).log
        assert log.startswith("kernel.cu(2): warning") and log.count(": warning") == 1


def metadata_note(name, sizes):
    """What the stand-in's code lacks of a real code object, in MessagePack."""

    def pack(value):
        if isinstance(value, dict):
            return bytes([0x80 + len(value)]) + b"".join(pack(key) + pack(part) for key, part in value.items())
        if isinstance(value, list):
            return bytes([0x90 + len(value)]) + b"".join(map(pack, value))
        return bytes([value]) if isinstance(value, int) else bytes([0xA0 + len(value)]) + value.encode()

    args = [{".size": size, ".value_kind": "by_value"} for size in sizes]
    body = pack({"amdhsa.kernels": [{".name": name, ".args": args}]})
    return struct.pack("<3I", 7, len(body), 32) + b"AMDGPU\0\0" + body


@one_gpu
def test_a_precompiled_kernel_runs_and_its_arguments_are_checked(device, tmp_path):
    code = program.build(raw_sources.KERNELS, (), (), *toolchain(device)).code
    (tmp_path / "code").write_bytes(code if real_gpus() else code + metadata_note("axpy", [4, 8, 8, 4]))
    module = rocarray.RawModule(path=tmp_path / "code")
    axpy, x = module.get_function("axpy"), rocarray.arange(4, dtype="f4")
    axpy((1,), (4,), (numpy.float32(2), x.copy(), x, 3))
    assert x.tolist() == [0, 3, 6, 3]
    with pytest.raises(TypeError, match="takes 4 arguments"):
        axpy((1,), (4,), (x,))
    with pytest.raises(TypeError, match=r"takes a value of 4 bytes\. Pass a NumPy scalar"):
        axpy((1,), (4,), (2.0, x, x, 3))
    with pytest.raises(rocm.DeviceError, match="no kernel named 'absent'"):
        module.get_function("absent")


@one_gpu
@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "not compiled"), (b"__global__ void k() {}", "not compiled"), (b"\x7fELF", "cut"), (b"CCOB", "compressed")],
)
def test_a_file_that_is_no_code_object_never_reaches_the_driver(device, tmp_path, content, message):
    (tmp_path / "code").write_bytes(content)
    with pytest.raises(ValueError, match=f"cannot load .*code' on {device}: .*{message}"):
        rocarray.RawModule(path=tmp_path / "code").compile()
    with pytest.raises(FileNotFoundError):
        rocarray.RawModule(path=tmp_path / "absent").compile()


@cpu_only
def test_the_cpu_asks_for_source(device):
    with pytest.raises(ValueError, match="give the source"):
        rocarray.RawModule(path=__file__).get_function("k")


def test_a_module_runs_on_rocm_5():
    script = """
        import rocarray
        from core.user_kernels.raw_sources import module
        x = rocarray.ones(2, "f4")
        module().get_function("scale<float, 1>")(1, 2, (x, 3), shared_mem=64 << 10)
        print(x, module().get_global("preset").view("f8"))
    """
    assert run_script(script, device="rocm:0", env=standin.environment(5)).stdout == "[3. 3.] [2.5]\n"
