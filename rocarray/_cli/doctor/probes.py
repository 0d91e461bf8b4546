"""What the doctor's child processes do: start a driver, or give one library a small job."""

import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy

import rocarray
from rocarray._cli.children import report
from rocarray._core.codegen.source import assemble
from rocarray._core.drivers import discovery, registry
from rocarray._core.drivers.errors import MissingLibraryError
from rocarray._core.drivers.host_compiler import HostCompiler
from rocarray._core.runtime import disk_cache
from rocarray._core.runtime.device import current_device
from rocarray._core.runtime.module import toolchain
from rocarray._core.vendor import ccl


def _expect(result: Any, expected: Any) -> None:
    if not numpy.allclose(result.get(), expected):
        raise ArithmeticError(f"it gave {result.tolist()} in place of {expected}")


def _kernels() -> None:
    compiler, target = toolchain(current_device())
    if isinstance(compiler, HostCompiler):
        report(path=compiler.path, version=next(iter(re.findall(r"\s(\d+\.[\d.]+)", compiler.version)), None))
    compiler.compile(assemble(target, ""), target)  # the cache may have all that the next line needs
    _expect((rocarray.arange(1000) * 2).sum(), 999_000)


def _products() -> None:
    _expect((rocarray.ones((64, 64)) @ rocarray.ones((64, 64)))[0, :2], [64, 64])


def _factors() -> None:
    _expect(rocarray.linalg.cholesky(rocarray.eye(2) * 4), [[2, 0], [0, 2]])


def _transforms() -> None:
    _expect(rocarray.fft.fft(rocarray.ones(4)), [4, 0, 0, 0])


def _sparse() -> None:
    _expect(rocarray.scipy.sparse.csr_array(rocarray.eye(2)) @ rocarray.full(2, 3.0), [3, 3])


def _convolutions() -> None:
    """With enough channels for MIOpen to try its assembly kernels, which some builds lack."""
    images, weights = rocarray.ones((2, 32, 8, 8), "float32"), rocarray.ones((32, 32, 3, 3), "float32")
    _expect(rocarray.nn.functional.conv2d(images, weights), 32 * 9)


def _collectives() -> None:
    """Only the load: a group would open sockets."""
    ccl.library_for(rocarray.empty(0).device)


class Part(NamedTuple):
    """A job that each kind of GPU has a library for."""

    serves: str
    probe: Callable[[], None]
    rocm: tuple[str, str]  # the library's name, and the stem of its file
    cuda: tuple[str, str]


PARTS = {
    "compiler": Part("every operation", _kernels, ("hipRTC", "libhiprtc"), ("NVRTC", "libnvrtc")),
    "products": Part("matrix products", _products, ("rocBLAS", "librocblas"), ("cuBLAS", "libcublas")),
    "linalg": Part("linalg", _factors, ("rocSOLVER", "librocsolver"), ("cuSOLVER", "libcusolver")),
    "fft": Part("fft", _transforms, ("rocFFT", "librocfft"), ("cuFFT", "libcufft")),
    "sparse": Part("scipy.sparse", _sparse, ("rocSPARSE", "librocsparse"), ("cuSPARSE", "libcusparse")),
    "nn": Part("convolutions in nn", _convolutions, ("MIOpen", "libMIOpen"), ("cuDNN", "libcudnn")),
    "distributed": Part("distributed", _collectives, ("RCCL", "librccl"), ("NCCL", "libnccl")),
}


def start_driver(kind: str) -> None:
    """Report a kind's driver and its devices."""
    try:
        driver: Any = registry.get_driver(kind)
    except rocarray.rocm.DeviceError:
        is_installed = kind == "rocm" and any(discovery.rocm_candidates(discovery.HIP))
        return report(problem=registry.explain_absence(kind), broken=is_installed)
    if kind != "cpu":
        report(path=str(driver.library.path), version=driver.version)
    devices = [driver.properties(index)._asdict() for index in range(driver.device_count())]
    report(devices=devices, problem=None if devices else registry.explain_absence(kind))


def choose_default() -> None:
    """Report the device that a program would get."""
    try:
        report(device=str(current_device()))
    except (ValueError, rocarray.rocm.DeviceError) as error:
        report(problem=str(error))


def locate(stem: str, kind: str) -> str | None:
    """The file of a library, which this does not load. One that is loaded already comes first."""
    path = next((discovery.rocm_candidates if kind == "rocm" else discovery.cuda_candidates)(stem), None)
    return None if path is None else str(path.resolve())


def _report_path(part: str, kind: str) -> None:
    if kind != "cpu":
        runtimes = [str(path) for path in discovery.loaded_runtimes()]
        report(path=locate(getattr(PARTS[part], kind)[1], kind), runtimes=runtimes)


def _report_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    report(note=str(message))


def try_part(part: str, device: str) -> None:
    """Report the library that serves a part on a device, and what keeps it from working."""
    kind = device.partition(":")[0]
    _report_path(part, kind)  # the probe may be the end of this process
    warnings.filterwarnings("error", category=RuntimeWarning)  # which is how a slow way round is announced
    warnings.filterwarnings("always", module=disk_cache.__name__)  # no fault of the library's
    warnings.showwarning = _report_warning
    try:
        rocarray.rocm.set_device(device)
        if part == "products":  # which that mode leaves unused
            rocarray.rocm.set_compatibility_mode(False)
        PARTS[part].probe()
    except Exception as error:
        report(problem=str(error), missing=isinstance(error, MissingLibraryError))
    _report_path(part, kind)
