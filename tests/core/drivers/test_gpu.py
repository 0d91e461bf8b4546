"""The GPU drivers, on the stand-in ROCm, on a stub of NVIDIA's driver, and on the real HIP with no GPU."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import standin
from support import devices, rocm_packages, run_script

from rocarray._core.drivers import registry, symbols
from rocarray._core.drivers.errors import CompileError, DeviceError, MissingLibraryError
from rocarray._core.drivers.rtc import Nvrtc
from rocarray._core.drivers.target import Target

EMPTY_KERNEL = 'extern "C" __attribute__((global)) void nothing() {}'


def on_standin(script, *arguments, **variables):
    return run_script(script, *arguments, device="rocm:0", env=standin.environment(**variables)).stdout.splitlines()


@pytest.mark.parametrize(("release", "headers"), [(7, False), (5, True)])
def test_both_layouts_and_header_modes(release, headers):
    script = """
        import rocarray
        from rocarray._core.drivers import registry
        driver = registry.get_driver("rocm")
        print(registry.default_kind(), driver.version.partition(".")[0], (rocarray.arange(3) * 2).tolist())
        for device in range(2):
            properties = driver.properties(device)
            print(properties.gcn_arch, properties.warp_size, properties.max_threads_per_block, properties.total_memory)
        from rocarray._core.codegen.source import assemble
        driver.compiler().compile(assemble(driver.target(0), ""), driver.target(0))
        print(driver.target(0).architecture.startswith("gfx942:"), driver.compiler().uses_headers)
    """
    assert on_standin(script, release=release, STANDIN_MEMORY_BYTES=5 << 30) == [
        f"rocm {release} [0, 2, 4]",
        f"gfx942 64 1024 {5 << 30}",
        f"gfx1100 32 1024 {5 << 30}",
        f"True {headers}",
    ]


@pytest.mark.parametrize("variable", ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"])
def test_visible_devices(variable):
    script = "from rocarray import rocm; print(rocm.device_count(), rocm.get_device_properties(0).gcn_arch)"
    assert on_standin(script, **{variable: "1"}) == ["1 gfx1100"]


@pytest.mark.parametrize(("setting", "idle"), [("0", "False"), ("1", "True")])
def test_launch_blocking(probe_folder, setting, idle):
    script = """
        import sys, rocarray
        sys.path.append(sys.argv[1])
        import probe
        from rocarray._core.drivers import registry
        a = rocarray.arange(3) * 2
        a.data.ptr
        print(probe.is_idle(registry.get_driver("rocm")))
    """
    assert on_standin(script, probe_folder, HIP_LAUNCH_BLOCKING=setting) == [idle]


def test_a_loaded_hip_is_reused():
    script = """
        import ctypes, sys
        ctypes.CDLL(sys.argv[1])
        from rocarray._core.drivers import registry
        print(registry.get_driver("rocm").version[0])
    """
    assert on_standin(script, next(standin.prefix(5).glob("lib/libamdhip64.so*")), release=7) == ["5"]


@pytest.mark.parametrize(
    ("grid", "block"), [((2**22, 1, 1), (1024, 1, 1)), ((2**16, 2**15, 1), (1, 2, 1)), ((2**31,) * 3, (4, 4, 4))]
)
def test_a_launch_of_too_many_threads_is_refused(gpu, probe, grid, block):
    with pytest.raises(ValueError, match="at most 4294967295 threads"):
        probe.launch(registry.get_driver(gpu.kind), 0, grid, block)


@devices.one_gpu
def test_failures_name_the_action_and_leave_the_device_usable(gpu, probe):
    driver = registry.get_driver(gpu.kind)
    with pytest.raises(DeviceError, match=f"loading a compiled kernel failed on {gpu.kind}: .*(hipError|CUDA_ERROR)"):
        probe.load(driver, bytes(256), "kernel")
    with pytest.raises(CompileError, match="undeclared_name"):
        driver.compiler().compile("int value = undeclared_name;", driver.target(0))
    with pytest.raises(DeviceError, match=f"no device {gpu.kind}:99"):
        driver.memory_info(99)
    assert probe.allocate(driver, 2**60) == 0
    pointer = probe.allocate(driver, 256)
    assert pointer
    probe.free(driver, pointer, 256)


@pytest.mark.parametrize(("version", "headers"), [("5.7", True), ("6.3", False), ("7", False)])
def test_the_real_hip_without_a_gpu(version, headers):
    if devices.real_gpus():
        pytest.skip("this machine has a GPU")
    script = """
        import sys
        from rocarray._core.drivers import registry
        from rocarray._core.drivers.target import Target
        driver = registry.get_driver("rocm")
        code = driver.compiler().compile(sys.argv[1], Target("hip", "gfx90a:sramecc+:xnack-", 64))
        print(driver.version, driver.device_count(), registry.default_kind(), driver.compiler().uses_headers)
        print(code[:4] == b"\\x7fELF" and b"gfx90a:sramecc+:xnack-" in code)
        print(registry.explain_absence("rocm"))
    """
    installation = rocm_packages.require(version)
    result = installation.run_script(script, EMPTY_KERNEL, check=False)
    if advice := re.search(r"LD_PRELOAD=(\S+)", result.stderr):  # conda's, in a Python that is not conda's
        result = installation.run_script(script, EMPTY_KERNEL, env={"LD_PRELOAD": advice[1]})
    assert result.returncode == 0, result.stderr
    first, compiled, explanation = result.stdout.split("\n", 2)
    assert first.startswith(version) and first.endswith(f" 0 cpu {headers}")
    assert compiled == "True"
    assert explanation.startswith("no AMD GPU was found") and str(installation.prefix) in explanation


def test_hiprtcs_identity_covers_the_compiler_behind_it_and_options_from_variables(tmp_path):
    for library in (standin.prefix() / "lib").glob("lib*hip*"):
        shutil.copy(library, tmp_path)
    script = """
        import os, pathlib, sys
        from rocarray._core.drivers.rtc import Hiprtc
        folder = pathlib.Path(sys.argv[1])
        for build, options in [("old", ""), ("old", ""), ("newer", ""), ("newer", "-ffast-math")]:
            (folder / "libamd_comgr.so.3").write_text(build)
            os.utime(folder / "libamd_comgr.so.3", (0, 0))
            os.environ["HIPRTC_COMPILE_OPTIONS_APPEND"] = options
            print(Hiprtc(folder / "libhiprtc.so.7").identity)
    """
    first, same, upgraded, relaxed = run_script(script, tmp_path).stdout.splitlines()
    assert first == same and len({first, upgraded, relaxed}) == 3


def test_nvrtc_gives_machine_code_or_else_ptx():
    try:
        compiler = Nvrtc()
    except MissingLibraryError:
        rocm_packages.missing("NVRTC is not installed")
    source = 'extern "C" __global__ void kernel(float* x) { x[0] = x[1] * x[2] + x[3]; }'
    assert compiler.compile(source, Target("cuda", "sm_90", 32)).startswith(b"\x7fELF")
    ptx = compiler.compile(source, Target("cuda", "sm_990", 32))
    assert b"mul.rn.f32" in ptx and b"fma" not in ptx and b"ftz" not in ptx and ptx.endswith(b"\0")
    with pytest.raises(CompileError, match="cannot compile for sm_20"):
        compiler.compile(source, Target("cuda", "sm_20", 32))


def test_cuda_returns_to_its_context_in_any_thread(tmp_path):
    stub = Path(__file__).with_name("cuda_stub.c").read_text()
    bound = [*symbols.CUDA_GPU.values(), *symbols.CUDA.values(), *symbols.CUDA_PEERS.values()]
    unused = [name for name in bound if f"{name}(" not in stub]
    source = stub + "".join(f"int {name}() {{ return 801; }}\n" for name in unused)
    command = ["c++", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=source, text=True, check=True)
    script = """
        import ctypes, threading
        from rocarray._core.drivers import registry
        driver = registry.get_driver("cuda")
        print(driver.version, *driver.properties(1), driver.memory_info(1)[0], driver.memory_info(0)[0])
        ctypes.CDLL("libcuda.so.1").cuCtxSetCurrent(ctypes.c_void_p(77))
        print(driver.memory_info(0)[0])
        threading.Thread(target=lambda: print(driver.memory_info(1)[0])).start()
    """
    output = run_script(script, env={"LD_LIBRARY_PATH": tmp_path}).stdout
    assert output == "12.8 Stub 4096 132 1024 32 sm_90 101 100\n100\n101\n"
