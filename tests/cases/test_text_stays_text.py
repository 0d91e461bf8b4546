"""Names, options and paths mean what they say, whatever characters they hold."""

import json
import os
import shlex
import shutil
import subprocess

import numpy
import pytest
import standin
from support import cpu_and_one_gpu, cpu_only, nvrtc, run_script
from support.peers import need

import rocarray
from rocarray import rocm
from rocarray._cli import main
from rocarray._core.user_kernels import program

ALL = "a \"b\" 'c'; $(touch ran) `touch ran` \\n\\ é漢 *?[x] %s{0} #,=\n&|>"
NAMES = ["-o", "@file", '"quoted"', "end\\", " spaces ", "line\n", os.fsdecode(b"\xff"), ALL]
every_name = pytest.mark.parametrize("name", NAMES, ids=[*map(ascii, NAMES[:-1]), "all"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    assert not any(tmp_path.rglob("ran"))


def answer(source, *options):
    out = rocarray.zeros(200, "u1")
    rocarray.RawKernel(f"{source}\n__global__ void k(unsigned char* out) {{ BODY; }}", "k", options)(1, 1, (out,))
    return out.get().tobytes().rstrip(b"\0")


COPY = "#define BODY for (const char* at = TEXT; *at;) *out++ = *at++"


@cpu_only
@every_name
def test_an_include_folder_and_a_header_that_comes_first(device, folder, name):
    (folder / name).mkdir()
    (folder / name / "text.h").write_text("#define TEXT first\n__device__ const char here[] = __FILE__;")
    (folder / name / name).write_text("#define first here")
    options = f"-I./{name}", "--pre-include", os.path.join(name, name)
    assert answer(f"#include <text.h>\n{COPY}", *options) == os.fsencode(folder / name / "text.h")


def test_a_macro_and_a_headers_path_reach_each_compiler(device, folder):
    (folder / ALL).mkdir()
    (folder / ALL / "text.h").write_text(f"#define TEXT GIVEN\n{COPY}")
    text = "$(touch ran) `touch ran` 'é' /* -o @file; \\ \""
    literal = json.dumps(text, ensure_ascii=False)
    assert answer('#include "text.h"', "-I", ALL, f"-DGIVEN={literal}") == text.encode()


@pytest.mark.parametrize("name", ["a b", "a,b", 'a"b', "a'b\\", ALL], ids=range(5))
def test_a_folder_that_nvrtc_searches_itself(folder, name):
    (folder / name / "cub").mkdir(parents=True)
    (folder / name / "cub/cub.cuh").write_text("__global__ void k(short) {}")
    built = program.build("#include <cub/cub.cuh>", [f"-I{name}"], ["k"], nvrtc.compiler(), nvrtc.TARGET)
    assert built.entries["k"].parameters == (("i", 2),)


@pytest.mark.parametrize("option", ["-O3 -o ran", "-DA=1\n#include <x>", '-DA="x" /* y', "-std=c++17 @file", "@file"])
def test_an_option_is_never_two(option):
    with pytest.raises(ValueError, match="the compiler option"):
        answer(COPY, option)


@cpu_and_one_gpu
@every_name
def test_a_kernels_name_is_looked_up_or_refused(device, name):
    module = rocarray.RawModule(code='extern "C" __global__ void k() {}')
    for find in (module.get_function, module.get_global):
        with pytest.raises(rocm.DeviceError) as refusal:
            find(name)
        assert f"named {name!r}" in str(refusal.value)
    with pytest.raises(ValueError, match="Invalid kernel name"):
        rocarray.ElementwiseKernel("T x", "T y", "y = x", name)
    with pytest.raises(ValueError, match="Invalid kernel name"):
        rocarray.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", name)


@cpu_and_one_gpu
def test_a_python_kernel_may_have_any_name_and_file(device, folder):
    (path := folder / f"{ALL}.py").write_text("def größe(out):\n    out[0] = out[1] + 5\n", encoding="utf-8")
    exec(compile(path.read_bytes(), str(path), "exec"), found := {})
    found["größe"].__name__ = ALL
    out = rocarray.zeros(2)
    rocarray.kernel(found["größe"])[1, 1](out)
    assert out[0] == 5


@every_name
def test_a_range_and_a_trace_file(device, name):
    with rocm.profiler.profile() as profile, rocm.profiler.named_range(name):
        rocarray.ones(3).get()
    profile.export_chrome_trace(name)
    with open(name) as file:
        assert name in [event["name"] for event in json.load(file)["traceEvents"]]
    assert all(map(str.isprintable, str(profile).split("\n")))


@every_name
def test_a_checkpoint_and_its_keys(folder, name):
    need("safetensors")
    (folder / name).mkdir()
    path = os.path.join(name, name)
    rocarray.nn.save({ALL: rocarray.arange(3), "note": name}, path)
    loaded = rocarray.nn.load(path)
    assert (loaded[ALL].tolist(), loaded["note"], os.listdir(name)) == ([0, 1, 2], name, [name])


@every_name
def test_an_arrays_file(name):
    rocarray.save(name, rocarray.arange(3))
    rocarray.arange(3).tofile(name)
    assert numpy.load(f"{name}.npy").tolist() == rocarray.fromfile(name, int).tolist() == [0, 1, 2]


@every_name
def test_a_file_to_port(folder, name, capfdbinary):
    (folder / name).mkdir()
    (path := folder / name / f"{name}.py").write_text("import cupy\n")
    assert main(["port", "--", name]) == 0
    subprocess.run(["git", "apply"], input=capfdbinary.readouterr().out, check=True)
    assert "rocarray" in (patched := path.read_text())
    path.write_text("import cupy\n")
    assert main(["port", "--write", "--", name]) == 0 and path.read_text() == patched


@pytest.mark.parametrize("name", [f"-{ALL}\udcff ", pytest.param(f"@{ALL}", marks=pytest.mark.exhaustive)], ids="-@")
def test_the_paths_in_variables(folder, name):
    place = shutil.copytree(standin.prefix(), folder / name, symlinks=True)
    (place / "c++").write_text(f'#!/bin/sh\necho >> {shlex.quote(str(folder))}/used\nexec c++ "$@"')
    (place / "c++").chmod(0o700)
    (place / "settings").write_text("num_threads = 3")
    (place / "scratch").mkdir()
    script = """
        import os, sys, rocarray
        from rocarray._core.drivers import discovery
        assert [rocarray.arange(4, device=name).tolist() for name in ("cpu", "rocm")] == [[0, 1, 2, 3]] * 2
        assert rocarray.rocm.get_device_properties("cpu").multi_processor_count == 3
        assert next(discovery.rocm_candidates(discovery.HIP)).parent.samefile(os.environ["ROCM_PATH"] + "/lib")
    """
    paths = {"CXX": "c++", "ROCARRAY_CONFIG": "settings", "ROCARRAY_CACHE_DIR": "cache "}
    paths = {variable: f"{name}/{end}" for variable, end in paths.items()} | {"TMPDIR": place / "scratch"}
    run_script(script, env=standin.environment(ROCM_PATH=name, ROCARRAY_NUM_THREADS=None, **paths))
    assert (folder / "used").exists() and any((place / "cache ").iterdir())
