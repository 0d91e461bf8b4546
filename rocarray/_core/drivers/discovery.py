"""Where the libraries of ROCm and CUDA may be, best first. They are found by pattern: new releases bring new names."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

SYSTEM_ROOT = Path("/")
HIP = "libamdhip64"

_LIBRARY_FOLDERS = ("lib", "lib64", f"lib/{sysconfig.get_config_var('MULTIARCH')}")
# PyTorch's wheels may carry a ROCm of their own, and then importing it after rocarray only works if that one is used.
_ROCM_WHEELS = ("_rocm_sdk_core*/lib", "_rocm_sdk_libraries*/lib", "torch/lib")
_CUDA_WHEELS = ("nvidia/*/lib",)  # nvidia/cu13/lib; for CUDA 12, one folder for each library


def _newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: [int(number) for number in re.findall(r"\d+", path.name)], reverse=True)


def _matches(folder: Path, pattern: str) -> list[Path]:
    try:
        return _newest_first(folder.absolute().glob(pattern))
    except OSError:
        return []


def _mentioned_in(listing: str, pattern: str) -> list[Path]:
    try:
        text = os.fsdecode((SYSTEM_ROOT / listing).read_bytes())
    except OSError:
        return []
    return [Path(path) for path in re.findall(pattern, text, re.MULTILINE)]


def _loaded(stem: str) -> list[Path]:
    # Wheels that bundle a library put a hash after its name.
    paths = _mentioned_in("proc/self/maps", rf"^[^/\n]*((?:/.*)?/{stem}(?:-[0-9a-f]+)?\.so[-.\w]*)$")
    return [Path(str(path).replace("\\012", "\n")) for path in paths]  # the listing's one escape


def loaded_runtimes() -> list[Path]:
    """The copies of HIP that are in this process."""
    return sorted(set(_loaded(HIP)))


def _in_folders(folders: Iterable[Path], stem: str) -> Iterator[Path]:
    for folder in folders:
        yield from _matches(folder, f"{stem}.so*")


def _under(prefixes: Iterable[Path], stem: str) -> Iterator[Path]:
    return _in_folders((prefix / folder for prefix in prefixes for folder in _LIBRARY_FOLDERS), stem)


def _named_by(*variables: str) -> list[Path]:
    return [Path(os.environ[name]) for name in variables if os.environ.get(name)]


def _in_wheels(patterns: Iterable[str], stem: str) -> Iterator[Path]:
    sites = [Path(entry) for entry in sys.path if entry]
    return _in_folders((folder for pattern in patterns for site in sites for folder in _matches(site, pattern)), stem)


def _in_conda(stem: str) -> Iterator[Path]:
    own = [Path(sys.base_prefix)] if Path(sys.base_prefix, "conda-meta").is_dir() else []
    return _under([*own, *_named_by("CONDA_PREFIX")], stem)


def _in_standard_folders(patterns: Iterable[str], stem: str) -> Iterator[Path]:
    return _under((prefix for pattern in patterns for prefix in _matches(SYSTEM_ROOT, pattern)), stem)


def _in_system(stem: str) -> Iterator[Path]:
    yield from _in_folders((Path(entry) for entry in os.environ.get("LD_LIBRARY_PATH", "").split(":") if entry), stem)
    yield from _newest_first(_mentioned_in("etc/ld.so.cache", rf"(?<=\0)/[^\0]*/{stem}\.so[-.\w]*(?=\0)"))
    yield from _under([SYSTEM_ROOT / "usr/local", SYSTEM_ROOT / "usr"], stem)


def _distinct(*places: Iterable[Path]) -> Iterator[Path]:
    seen = set()
    for path in chain(*places):
        if (file := os.path.realpath(path)) not in seen:
            seen.add(file)
            yield path


def rocm_candidates(stem: str, beside: Path | None = None) -> Iterator[Path]:
    """Yield the files that may be a ROCm library, such as "librocblas". Those beside the HIP in use belong with it."""
    return _distinct(
        _in_folders([beside.parent] if beside else [], stem),
        _loaded(stem),
        _under(_named_by("ROCM_PATH", "HIP_PATH"), stem),
        _in_wheels(_ROCM_WHEELS, stem),
        _in_conda(stem),
        _in_standard_folders(("opt/rocm", "opt/rocm/core*", "opt/rocm-*"), stem),
        _in_system(stem),
    )


def hiprtc_candidates(hip: Path | None = None) -> Iterator[Path]:
    """Yield the files that may hold hipRTC, those of the HIP in use first. Before ROCm 7, HIP itself may."""
    own = [*_in_folders([hip.parent], "libhiprtc"), hip] if hip else []
    return _distinct(own, rocm_candidates("libhiprtc"), rocm_candidates(HIP))


def misleading_variables(stem: str) -> list[str]:
    """Give a sentence for each variable that is set and fails to lead to a ROCm library."""
    return [
        f"{name}={os.environ[name]!r} has no lib/{stem}.so."
        for name in ("ROCM_PATH", "HIP_PATH")
        if os.environ.get(name) and not any(_under(_named_by(name), stem))
    ]


def rocm_remedy(stem: str, packages: str) -> str:
    """Say how to get a ROCm library."""
    advice = f"Install {packages}, or set ROCM_PATH to the folder that ROCm is in."
    return " ".join([*misleading_variables(stem), advice])


def cuda_candidates(stem: str, newest_major: int | None = None) -> Iterator[Path]:
    """Yield the files that may be a CUDA toolkit library, but none from a later release than the driver runs."""
    for path in _distinct(
        _loaded(stem),
        _in_wheels(_CUDA_WHEELS, stem),
        _under(_named_by("CUDA_PATH", "CUDA_HOME"), stem),
        _in_conda(stem),
        _in_standard_folders(("usr/local/cuda", "usr/local/cuda-*", "opt/cuda"), stem),
        _in_system(stem),
    ):
        major = re.search(r"\.so\.(\d+)", path.resolve().name)
        if not (major and newest_major and int(major[1]) > newest_major):
            yield path


def cuda_remedy(wheel: str, major: int | None, behind: int = 0) -> str:
    """Say how to get a CUDA toolkit library that the driver can run."""
    requirement = wheel
    if major is not None:
        requirement = f"{wheel}-cu{major}" if major < 13 else f"'{wheel}=={major - behind}.*'"
    return f"Run `pip install {requirement}`, or set CUDA_PATH to the folder that the CUDA toolkit is in."
