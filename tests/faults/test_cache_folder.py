"""Whatever is wrong with the kernel cache's folder, the work goes on, and no other user's code is loaded."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import cpu_and_one_gpu, cpu_only, rocm_packages, run_script

from rocarray._core.runtime import disk_cache

pytestmark = cpu_and_one_gpu

# It needs a built-in kernel and a user's, which reach the cache by different paths, and prints how many it compiled.
WORK = """
import numpy, rocarray
def work():
    fill = rocarray.RawKernel('extern "C" __global__ void fill(double* x) { x[threadIdx.x] = threadIdx.x; }', "fill")
    x = rocarray.empty(3)
    with rocarray.rocm.profiler.profile() as profile:
        fill((1,), (3,), (x,))
        assert (x * 2).tolist() == [0, 2, 4]
    print(sum(row.calls for row in profile.compiles), flush=True)
"""
KERNELS = 2


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def run(device, folder):
    """Do the work in a new process. Returns how many kernels it compiled, and its warnings."""

    def run(before="", python=(sys.executable,), **variables):
        variables = {"ROCARRAY_CACHE_DIR": folder, **variables}
        result = run_script(f"{WORK}{before}\nwork()", device=str(device), env=variables, python=python)
        return int(result.stdout), [line for line in result.stderr.splitlines() if "Warning: " in line]

    return run


def entries(folder):
    return sorted(folder.glob(f"*{disk_cache.SUFFIX}"))


@pytest.mark.exhaustive
def test_sixteen_processes_fill_one_empty_cache_at_once(device, folder, run):
    script = """
import multiprocessing
together = multiprocessing.get_context("fork").Barrier(16)
def start():
    rocarray.empty(1)
    together.wait()
    work()
processes = [multiprocessing.get_context("fork").Process(target=start) for _ in range(16)]
[process.start() for process in processes], [process.join() for process in processes]
assert [process.exitcode for process in processes] == [0] * 16
"""
    result = run_script(WORK + script, device=str(device), env={"ROCARRAY_CACHE_DIR": folder}, timeout=600)
    assert result.stderr == "" and result.stdout.count("\n") == 16
    assert sorted(folder.iterdir()) == entries(folder) and len(entries(folder)) == KERNELS
    assert run() == (0, [])


@pytest.mark.gpus_later
def test_damaged_entries_are_compiled_again_and_mended(folder, run):
    assert run() == (KERNELS, [])
    truncated, corrupt = entries(folder)
    os.truncate(truncated, truncated.stat().st_size // 2)
    content = bytearray(corrupt.read_bytes())
    content[len(content) // 2] ^= 1
    corrupt.write_bytes(content)
    assert [run(), run()] == [(KERNELS, []), (0, [])]


@pytest.fixture
def full_disk(tmp_path):
    """The variables for a process to which `tmp_path` is a full disk, with its TMPDIR on it."""
    shim = tmp_path / "full_disk.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("full_disk.c"), "-o", shim], check=True)
    (tmp_path / "temporary").mkdir()
    return {"LD_PRELOAD": shim, "FULL_FOLDER": tmp_path.resolve(), "TMPDIR": tmp_path / "temporary"}


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", ["6.3", "7"])
def test_the_real_hiprtc_compiles_with_its_own_folders_on_a_full_disk(version, tmp_path, full_disk):
    script = """
        from rocarray._core.drivers.rtc import Hiprtc
        from rocarray._core.drivers.target import Target
        print(Hiprtc().compile("__attribute__((global)) void idle() {}", Target("hip", "gfx90a", 64))[1:4].decode())
    """
    home = {"HOME": tmp_path, "XDG_CACHE_HOME": None, "AMD_COMGR_CACHE_DIR": None}
    assert rocm_packages.require(version).run_script(script, env=full_disk | home).stdout == "ELF\n"


@pytest.mark.exhaustive
def test_a_full_disk_costs_one_warning(tmp_path, folder, run, full_disk):
    compiled, (warning,) = run(**full_disk)
    assert compiled == KERNELS and "No space left on device" in warning and "ROCARRAY_CACHE_DIR" in warning
    assert not [*folder.iterdir(), *(tmp_path / "temporary").iterdir()]


@pytest.mark.exhaustive
@cpu_only
def test_the_compiler_moves_on_from_a_folder_whose_quota_is_spent(tmp_path, run):
    refusal = 'case $TMPDIR in "$0"/*) echo Disk quota exceeded >&2; exit 1;; esac; exec c++ "$@"'
    assert run(CXX=shlex.join(["sh", "-c", refusal, str(tmp_path)]), TMPDIR=tmp_path) == (KERNELS, [])


@pytest.mark.exhaustive
def test_a_read_only_home_costs_one_warning_and_its_entries_are_used(tmp_path, run):
    home = tmp_path / "home"
    home.mkdir()
    bound_by_modes = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)

    def run_at_home(mode):
        subprocess.run(["chmod", "-R", mode, home], check=True)
        return run(python=(*bound_by_modes, sys.executable), HOME=home, XDG_CACHE_HOME=None, ROCARRAY_CACHE_DIR=None)

    compiled, (warning,) = run_at_home("u-w")
    assert compiled == KERNELS and "Permission denied" in warning and not list(home.iterdir())
    assert [run_at_home("u+w"), run_at_home("u-w")] == [(KERNELS, []), (0, [])]
    subprocess.run(["chmod", "-R", "u+w", home], check=True)


@pytest.mark.exhaustive
@cpu_only
def test_the_cache_stays_within_its_limit(folder, run):
    folder.mkdir(0o700)
    for number in range(2 * disk_cache.SIZE_LIMIT >> 20):
        with open(folder / f"{number:064x}{disk_cache.SUFFIX}", "wb") as file:
            file.truncate(1 << 20)  # a hole, which takes no room
            os.utime(file.fileno(), (number, number))
    newest = entries(folder)[-1]
    size = disk_cache.SIZE_LIMIT // disk_cache.TRIMS_PER_FILL  # writing this much is sure to bring a trim
    large = f"rocarray.RawModule(code='__device__ char table[{size}] = {{1}};').compile()"
    assert [run(large), run(large)] == [(KERNELS, []), (0, [])]
    total = sum(entry.stat().st_size for entry in entries(folder))
    assert 0.99 < total / disk_cache.SIZE_LIMIT < 1.001 and newest.exists()


@pytest.mark.exhaustive
def test_no_code_is_loaded_from_a_folder_that_another_user_can_write(folder, run):
    assert [run(), run()] == [(KERNELS, []), (0, [])]
    exposures = [lambda: folder.chmod(0o770)]
    if os.geteuid() == 0:
        exposures.append(lambda: (folder.chmod(0o755), os.chown(folder, 12345, -1)))
    for expose in exposures:
        expose()
        compiled, (warning,) = run()
        assert compiled == KERNELS and "another user can write" in warning


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize(("mode", "used"), [(0o777, False), (0o1777, True)])
def test_no_kernel_is_built_where_another_user_could_replace_it(tmp_path, run, mode, used):
    shared = tmp_path / "shared"
    shared.mkdir()
    shared.chmod(mode)
    noting = shlex.join(["sh", "-c", 'echo "$@" >> "$0"; exec c++ "$@"', str(tmp_path / "commands")])
    assert run(CXX=noting, TMPDIR=shared) == (KERNELS, [])
    assert (str(shared) in (tmp_path / "commands").read_text()) == used
