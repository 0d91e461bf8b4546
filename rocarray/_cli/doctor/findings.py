"""Faults of an AMD machine's set-up that no single library's failure would explain."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rocarray._core.drivers import diagnosis, discovery

# Graphics that are built into a processor, which ROCm often numbers first and seldom supports.
INTEGRATED = {"gfx902", "gfx909", "gfx90c", "gfx1033", "gfx1035", "gfx1036", "gfx1037", "gfx1103"}
INTEGRATED |= {"gfx1150", "gfx1151", "gfx1152", "gfx1153"}


def wrong_paths() -> Iterator[str]:
    """ROCm may still have been found elsewhere, and then not the one that the user meant."""
    for note in discovery.misleading_variables(discovery.HIP):
        yield f"{note}\nSet it to the folder that ROCm is in, such as /opt/rocm, or unset it."


def passed_over(hip: str | None) -> Iterator[str]:
    """The search for HIP goes on past one that does not load."""
    first = next(discovery.rocm_candidates(discovery.HIP), None)
    if hip and first and first.resolve() != Path(hip).resolve() and first.parent != Path(hip).parent:
        yield f"{first} does not load or is too old, so {hip} is used in its place.\nRepair or remove the first."


def is_integrated(architecture: str) -> bool:
    return architecture.partition(":")[0] in INTEGRATED


def integrated_first() -> Iterator[str]:
    gpus = diagnosis.amd_architectures()
    discrete = [str(index) for index, name in enumerate(gpus) if not is_integrated(name)]
    if discrete and is_integrated(gpus[0]) and not diagnosis.amd_visibility():
        yield (
            f"The processor's own graphics ({gpus[0]}) come before the discrete GPU, and so are the default device.\n"
            f"Set ROCR_VISIBLE_DEVICES={','.join(discrete)}."
        )


def hidden_devices(visible: int) -> Iterator[str]:
    present, variables = len(diagnosis.amd_architectures()), diagnosis.amd_visibility()
    if variables and visible < present:
        yield f"{visible} of {present} AMD GPUs are visible, under {variables}. Unset that to use the others."


def release_of(library: str) -> str | None:
    """The major and minor release of ROCm that a file belongs to, where its folder tells."""
    path = Path(library).resolve()
    with suppress(OSError):
        if recorded := re.match(rb"\d+\.\d+", (path.parent.parent / ".info" / "version").read_bytes()):
            return recorded[0].decode()
    named = re.search(r"/rocm-(\d+\.\d+)", str(path))
    return named[1] if named else None


def mixed_releases(libraries: dict[str, str]) -> Iterator[str]:
    releases = {name: release for name, path in libraries.items() if (release := release_of(path))}
    if len(set(releases.values())) > 1:
        listing = ", ".join(f"{name} from {release}" for name, release in releases.items())
        yield (
            f"The libraries come from different releases of ROCm: {listing}.\n"
            "Install them all from one release, set ROCM_PATH to it, and take the others out of LD_LIBRARY_PATH."
        )


def several_runtimes(library: str, runtimes: list[str]) -> Iterator[str]:
    """This shows a mixture also where no folder tells its release, as with a distribution's packages or wheels."""
    if len(runtimes) > 1:
        yield (
            f"{library} brings a second HIP runtime into the process: {' and '.join(runtimes)}.\n"
            "Install all of ROCm from one release, set ROCM_PATH to it, and take the others out of LD_LIBRARY_PATH."
        )


def misspelled_settings(known: set[str]) -> Iterator[str]:
    for name in sorted(os.environ.keys() - known):
        if name.startswith("ROCARRAY_"):
            yield f"{name} is set, but rocarray has no such setting."
