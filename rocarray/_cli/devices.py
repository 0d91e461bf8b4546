"""Finds the device that a command is to run on, without starting its driver in this process."""

import sys

from rocarray import rocm
from rocarray._cli import children
from rocarray._cli.text import printable
from rocarray._core import preferences
from rocarray._core.runtime.device import as_device


def _report_device(name: str) -> None:
    try:
        device = as_device(name or None)
    except (ValueError, rocm.DeviceError) as error:
        return children.report(problem=str(error))
    about = rocm.get_device_properties(device)
    children.report(device=str(device), hardware=f"{about.name} ({about.gcn_arch})")


def _ask(name: str, patience: float) -> dict[str, str]:
    if preferences.FAULTS:
        return {"problem": "\n".join(preferences.FAULTS.values())}
    try:
        [facts] = children.reports(_report_device, name, patience=patience)
    except children.ChildError as error:
        return {"problem": f"on starting the device, {error}"}
    return facts


def find_device(name: str, patience: float) -> tuple[str, str] | None:
    """The full name and the hardware of a device, or of the default for "". If there is none, this says why."""
    facts = _ask(name, patience)
    if "problem" not in facts:
        return facts["device"], facts["hardware"]
    lines = f"rocarray: {facts['problem']}\n`rocarray doctor` examines the installation.".splitlines()
    print(*map(printable, lines), sep="\n", file=sys.stderr)
    return None
