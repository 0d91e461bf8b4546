"""What real hipRTC and NVRTC make of kernel source."""

from rocarray._core.codegen.source import assemble
from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import CompileError
from rocarray._core.drivers.target import Target
from rocarray._core.user_kernels.dialect import prepare
from support import nvrtc, rocm_packages
from support.code_objects import Comgr
from support.processes import call_in_process

TARGETS = {
    **{name: Target("hip", name, 64) for name in ("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950")},
    **{name: Target("hip", name, 32) for name in ("gfx1011", "gfx1030", "gfx1100", "gfx1151", "gfx1201")},
}


def with_real_rocm(version, function, subject, architecture):
    """Return `function(subject, target, path of comgr)` from a process that has this release of ROCm."""
    rocm = rocm_packages.require(version)
    comgr = next(rocm.libraries.glob("libamd_comgr.so*"))
    return call_in_process(rocm.run_script, function, subject, TARGETS[architecture], comgr)


def _inspect(texts, target, comgr_path):
    compiler, comgr = registry.new_compiler("hip"), Comgr(comgr_path)
    return [comgr.kernels(compiler.compile(assemble(target, text), target)) for text in texts]


def amd_kernels(version, architecture, texts):
    """For each text, which gets its prelude and headers here, the KernelCode of its kernels by name."""
    return with_real_rocm(version, _inspect, list(texts), architecture)


def _compile(source, target, comgr_path):
    return registry.new_compiler("hip").compile(source, target)


def amd_code(version, target, source):
    """The code object of a whole source."""
    return with_real_rocm(version, _compile, source, target.architecture)


def _inspect_users(programs, target, comgr_path):
    compiler, comgr, results = registry.new_compiler("hip"), Comgr(comgr_path), []
    for source, options in programs:
        try:
            results.append(comgr.kernels(compiler.compile_with(source, target, options).code))
        except CompileError as error:
            results.append(str(error))
    return results


def amd_user_kernels(version, architecture, sources, options=()):
    """For each source in CUDA C++, the KernelCode of its kernels by name, or the compiler's complaint."""
    programs = [tuple(prepare(source, options, TARGETS[architecture])) for source in sources]
    return with_real_rocm(version, _inspect_users, programs, architecture)


def assert_no_scratch(version, architecture, sources):
    """Each source is a text and the names of its kernels, or None if it need only have some. Returns the kernels."""
    __tracebackhide__ = True
    modules = amd_kernels(version, architecture, [text for text, _ in sources])
    for (text, names), kernels in zip(sources, modules, strict=True):
        assert kernels
        assert {name: code.scratch_bytes for name, code in kernels.items()} == dict.fromkeys(names or kernels, 0), text
    return [pair for kernels in modules for pair in kernels.items()]


def assert_nvrtc_compiles(sources):
    """The sources are those that `assert_no_scratch` takes."""
    __tracebackhide__ = True
    for text, names in sources:
        code = nvrtc.build(assemble(nvrtc.TARGET, text))
        assert code.startswith(b"\x7fELF") and all(f"{name}\0".encode() in code for name in names or ()), text
