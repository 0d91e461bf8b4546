"""Gathers the doctor's report. This process loads no vendor's library, so none can end it."""

import os
import platform
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy

import rocarray
from rocarray._cli import children
from rocarray._cli.doctor import findings, probes
from rocarray._core import preferences
from rocarray._core.drivers import diagnosis, discovery

DRIVERS = {"rocm": "HIP", "cuda": "NVIDIA's driver"}
VARIABLES = re.compile(
    r"(ROCARRAY|ROCM|ROCR|ROCBLAS|HIP|HIPRTC|HSA|MIOPEN|LD)_\w+|CUDA_(PATH|HOME|VISIBLE_DEVICES)|GPU_DEVICE_ORDINAL|CXX"
)
AT_ONCE = 4


@dataclass
class Library:
    name: str
    path: str | None
    version: str | None
    state: str  # "works", "fails", "not installed", or "not tried" for lack of a working device


@dataclass
class Report:
    """Bug reports and scripts read these fields from `--json`, so only add to them."""

    versions: dict[str, str]
    variables: dict[str, str]
    settings_file: str | None
    default_device: str | None = None
    devices: dict[str, dict[str, Any]] = field(default_factory=dict)
    libraries: list[Library] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _ask(function: Any, *arguments: str, patience: float) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    try:
        for more in children.reports(function, *arguments, patience=patience):
            facts |= more
    except children.ChildError as error:
        facts |= {"problem": str(error), "died": True}
    return facts


def _examine_driver(report: Report, kind: str, patience: float) -> None:
    facts = _ask(probes.start_driver, kind, patience=patience)
    for index, properties in enumerate(facts.get("devices", ())):
        report.devices["cpu" if kind == "cpu" else f"{kind}:{index}"] = properties
    expected = {"rocm": diagnosis.amd_gpu_expected, "cuda": diagnosis.nvidia_gpu_expected, "cpu": lambda: True}[kind]()
    failed = facts.get("died") or facts.get("broken") or (facts.get("problem") and expected)
    if facts.get("path"):
        state = "fails" if failed else "works" if facts.get("devices") else "not tried"
        report.libraries.append(Library(DRIVERS[kind], facts["path"], facts["version"], state))
    if failed:
        report.problems.append(f"Starting {DRIVERS.get(kind, 'the CPU')}: {facts['problem']}")
    elif facts.get("problem") and kind == "rocm":
        report.notes.append(facts["problem"][0].upper() + facts["problem"][1:])


def _version_in(path: str | None) -> str | None:
    return os.path.basename(path or "").partition(".so.")[2] or None


def _is_spare(report: Report, device: str) -> bool:
    """Whether a device is one that nobody is likely to miss: the processor or its graphics, beside a better GPU."""
    lesser = {"cpu"} | {name for name, about in report.devices.items() if findings.is_integrated(about["gcn_arch"])}
    return device in lesser and report.default_device not in (None, *lesser)


def _examine_libraries(report: Report, patience: float) -> None:
    # A library can work on one architecture and not on another.
    samples = {properties["gcn_arch"]: name for name, properties in reversed(report.devices.items())}
    jobs = [(part, name) for name in sorted(samples.values()) for part in probes.PARTS if name != "cpu"]
    jobs += [("compiler", "cpu")] * ("cpu" in report.devices)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        answers = dict(pool.map(lambda job: (job, _ask(probes.try_part, *job, patience=patience)), jobs))
    listed: dict[str, Library] = {}
    for (part, device), facts in answers.items():
        name = "C++ compiler" if device == "cpu" else getattr(probes.PARTS[part], device.partition(":")[0])[0]
        path = facts.get("path")
        library = listed.setdefault(name, Library(name, path, facts.get("version") or _version_in(path), "works"))
        report.problems += findings.several_runtimes(name, facts.get("runtimes", []))
        report.notes += [facts["note"]] if "note" in facts else []
        if not facts.get("problem"):
            continue
        if device != "cpu" and _is_spare(report, device):
            report.notes.append(f"{name} on {device}, the processor's own graphics: {facts['problem']}")
        elif part != "compiler" and answers["compiler", device].get("problem"):
            library.state = "not tried"
        elif part != "compiler" and facts.get("missing"):
            library.state = "not installed"
            report.notes.append(f"For {probes.PARTS[part].serves}: {facts['problem']}")
        else:
            library.state = "fails"
            place = report.notes if _is_spare(report, device) else report.problems
            place.append(f"{name} on {device}: {facts['problem']}")
    report.libraries += listed.values()


def _list_untried(report: Report) -> None:
    """ROCm's libraries, where there is no GPU to try them on. A machine that is only NVIDIA's has no use for them."""
    kinds = {name.partition(":")[0] for name in report.devices}
    is_wanted = "rocm" not in kinds and ("cuda" not in kinds or diagnosis.amd_gpu_expected())
    if is_wanted and probes.locate(discovery.HIP, "rocm"):
        listed = {library.name for library in report.libraries}
        for name, stem in ((DRIVERS["rocm"], discovery.HIP), *(part.rocm for part in probes.PARTS.values())):
            if name not in listed:
                path = probes.locate(stem, "rocm")
                state = "fails" if stem == discovery.HIP else "not tried" if path else "not installed"
                report.libraries.append(Library(name, path, _version_in(path), state))


def _set_bad_settings_aside(report: Report) -> None:
    """The probes could not import rocarray with them."""
    for variable, fault in preferences.FAULTS.items():
        report.problems.append(f"{fault}\nUntil that is corrected, `import rocarray` fails.")
        os.environ[variable] = os.devnull if variable == preferences.file.VARIABLE else ""


def _examine_default(report: Report, patience: float) -> None:
    facts = _ask(probes.choose_default, patience=patience)
    report.default_device = facts.get("device")
    if "problem" in facts and preferences.get("device") is not None:  # or it is a driver's, which is listed already
        report.problems.append(facts["problem"])


def examine(patience: float) -> Report:
    """Look at the machine, and try each library. A probe that is silent for `patience` seconds has failed."""
    versions = {"rocarray": rocarray.__version__, "NumPy": numpy.__version__, "Python": platform.python_version()}
    variables = {name: value for name, value in sorted(os.environ.items()) if VARIABLES.fullmatch(name)}
    report = Report(versions | {"system": platform.platform()}, variables, preferences.FILE)
    _set_bad_settings_aside(report)
    for kind in (*DRIVERS, "cpu"):
        _examine_driver(report, kind, patience)
    _examine_default(report, patience)
    _list_untried(report)
    _examine_libraries(report, patience)
    of_rocm = {DRIVERS["rocm"], *(part.rocm[0] for part in probes.PARTS.values())}
    paths = {each.name: each.path for each in report.libraries if each.path and each.name in of_rocm}
    report.problems += [*findings.wrong_paths(), *findings.passed_over(paths.get(DRIVERS["rocm"]))]
    report.problems += findings.mixed_releases(paths)
    if preferences.get("device") is None:
        report.problems += findings.integrated_first()
    if (fault := diagnosis.override_fault()) and not any(fault in problem for problem in report.problems):
        report.problems.append(fault)
    known = {preferences.file.VARIABLE, *map(preferences.variable, preferences.SETTINGS)}
    visible = sum(name.startswith("rocm") for name in report.devices)
    report.notes += [*findings.hidden_devices(visible), *findings.misspelled_settings(known)]
    report.problems, report.notes = list(dict.fromkeys(report.problems)), list(dict.fromkeys(report.notes))
    return report
