"""Why a GPU is not usable, from what the operating system shows. Nothing here loads a library."""

import grp
import os
import re
from pathlib import Path

SYSTEM_ROOT = Path("/")

_AMD_VISIBILITY = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")
_NVIDIA_VISIBILITY = ("CUDA_VISIBLE_DEVICES",)
_NO_DEVICES = ("", "-1", "NoDevFiles")  # the last is Slurm's
_OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
_AMD_VENDOR = "0x1002"
_GPU_CLASSES = ("0x03", "0x12")  # display controllers and processing accelerators


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def amd_architectures() -> list[str]:
    """Name the GPUs that the kernel's compute driver has taken on, in ROCm's order."""
    names = []
    nodes = SYSTEM_ROOT.glob("sys/class/kfd/kfd/topology/nodes/*/properties")
    for path in sorted(nodes, key=lambda path: path.parent.name.zfill(9)):
        if match := re.search(r"^gfx_target_version ([1-9]\d*)$", _read(path), re.MULTILINE):
            version = int(match[1])
            names.append(f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}")
    return names


def _amd_gpu_present() -> bool:
    return bool(amd_architectures()) or any(
        _read(device / "vendor") == _AMD_VENDOR and _read(device / "class").startswith(_GPU_CLASSES)
        for device in SYSTEM_ROOT.glob("sys/bus/pci/devices/*")
    )


def _all_hidden(variables: tuple[str, ...]) -> bool:
    return any(os.environ.get(name) in _NO_DEVICES for name in variables)


def amd_gpu_expected() -> bool:
    """Return whether the machine has an AMD GPU that the user has not hidden on purpose."""
    return not _all_hidden(_AMD_VISIBILITY) and _amd_gpu_present()


def nvidia_gpu_expected() -> bool:
    """Return whether the machine has an NVIDIA GPU that the user has not hidden on purpose."""
    return not _all_hidden(_NVIDIA_VISIBILITY) and any(SYSTEM_ROOT.glob("dev/nvidia[0-9]*"))


def _accessible(node: Path) -> bool:
    return os.access(node, os.R_OK | os.W_OK)


def _access_remedy(node: Path) -> str:
    group = node.stat().st_gid
    if group in (os.getgid(), *os.getgroups()):
        return "Check its permissions, and the devices that this container or job was given."
    try:
        name = grp.getgrgid(group).gr_name
    except KeyError:
        return f"It belongs to group {group} and you are not a member: start the container with `--group-add {group}`."
    return (
        f"It belongs to group {name!r} and you are not a member: "
        f"run `sudo usermod -aG {name} $USER`, then log in again."
    )


def _amd_access_problem() -> str | None:
    """ROCm needs /dev/kfd and at least one render node."""
    kfd = SYSTEM_ROOT / "dev/kfd"
    render_nodes = sorted(SYSTEM_ROOT.glob("dev/dri/renderD*"))
    if not kfd.exists() or not render_nodes:
        return (
            f"{'/dev/dri' if kfd.exists() else '/dev/kfd'} is missing.\nLoad the kernel's driver with "
            "`sudo modprobe amdgpu`; start a container with `--device /dev/kfd --device /dev/dri`."
        )
    for nodes in ([kfd], render_nodes):
        if not any(map(_accessible, nodes)):
            return f"/{nodes[0].relative_to(SYSTEM_ROOT)} is not accessible.\n{_access_remedy(nodes[0])}"
    return None


def _quote(variables: tuple[str, ...]) -> str:
    return " and ".join(f"{name}={os.environ[name]!r}" for name in variables if name in os.environ)


def amd_visibility() -> str:
    """Quote those variables that choose among AMD GPUs and are set."""
    return _quote(_AMD_VISIBILITY)


def _visibility_note(variables: tuple[str, ...]) -> str:
    return f"\nDevices may be hidden by {quoted}: correct or unset that." if (quoted := _quote(variables)) else ""


def generation(architecture: str) -> str:
    """What GPUs share if they can run each other's code at all: "gfx103" for gfx1031."""
    return "gfx11" if architecture.startswith("gfx11") else architecture[:-1]


def override_fault() -> str | None:
    """What is wrong with HSA_OVERRIDE_GFX_VERSION, which makes every GPU pass for another."""
    if (given := os.environ.get(_OVERRIDE)) is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,2})\.(\d{1,2})\.(\d{1,2})", given)):
        return f"{_OVERRIDE}={given!r} keeps ROCm from starting. Give three numbers, such as 10.3.0, or unset it."
    posed, gpus = "gfx{}{:x}{:x}".format(*map(int, match.groups())), amd_architectures()
    suited = [str(index) for index, gpu in enumerate(gpus) if generation(gpu) == generation(posed)]
    if len(suited) == len(gpus) or (suited and amd_visibility()):
        return None
    others = ", ".join(dict.fromkeys(gpu for gpu in gpus if generation(gpu) != generation(posed)))
    remedy = f"Unset it, or set ROCR_VISIBLE_DEVICES={','.join(suited)}." if suited else "Unset it."
    return f"{_OVERRIDE}={given} gives {others} the code of {posed}, which is of another generation. {remedy}"


def explain_amd(problem: str) -> str:
    """Explain the lack of a usable AMD GPU. `problem` is what went wrong in loading or starting HIP."""
    if not _amd_gpu_present():
        return f"no AMD GPU was found, and {problem}{_visibility_note(_AMD_VISIBILITY)}"
    architectures = ", ".join(dict.fromkeys(amd_architectures()))
    gpu = f"an AMD GPU ({architectures})" if architectures else "an AMD GPU"
    problem += _visibility_note(_AMD_VISIBILITY) + (f"\n{fault}" if (fault := override_fault()) else "")
    return f"{gpu} is present, but {_amd_access_problem() or problem}"


def explain_nvidia(problem: str) -> str:
    """Explain the lack of a usable NVIDIA GPU. `problem` is what went wrong in loading or starting its driver."""
    return f"no NVIDIA GPU is usable: {problem}{_visibility_note(_NVIDIA_VISIBILITY)}"
