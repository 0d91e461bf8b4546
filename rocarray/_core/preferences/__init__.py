"""The user's settings. Each comes from a call, else from its ROCARRAY_* variable, else from the settings file."""

import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from rocarray._core.preferences import file, values


class Setting(NamedTuple):
    parse: Callable[[object], Any]
    default: object = None


# A key of the file, and in capitals after ROCARRAY_ a variable. Users' files hold these names, so none may go.
SETTINGS = {
    "device": Setting(values.text),
    "fusion": Setting(values.switch, True),
    "strict_transfers": Setting(values.switch, False),
    "compatibility_mode": Setting(values.switch, False),
    "num_threads": Setting(values.thread_count),
    "cache_dir": Setting(values.folder),
    "memory_limit": Setting(values.amount),
    "max_split_size_mb": Setting(values.split_size),
    "garbage_collection_threshold": Setting(values.fraction, 0.9),
    "managed_memory": Setting(values.switch, False),
}

FAULTS: dict[str, str] = {}  # what is wrong, by the variable that leads to it

_chosen: dict[str, Any] = {}
_saved: dict[str, Any] = {}


def variable(name: str) -> str:
    """The environment variable of a setting."""
    return f"ROCARRAY_{name.upper()}"


def _parse(name: str, given: object, where: str) -> Any:
    try:
        return SETTINGS[name].parse(given)
    except ValueError as error:
        raise ValueError(f"{where}={given!r} is not a valid setting: {error}") from None


def _in_environment(name: str) -> str | None:
    given = os.environ.get(variable(name), "")
    return given if given.strip() else None


def get(name: str) -> Any:
    """The value of a setting."""
    if name in _chosen:
        return _chosen[name]
    given = _in_environment(name)
    return _saved.get(name, SETTINGS[name].default) if given is None else _parse(name, given, variable(name))


def origin(name: str) -> str:
    """Where a setting's value comes from, for a message."""
    if name in _chosen:
        return f"{name}, as the program set it"
    if _in_environment(name) is not None:
        return variable(name)
    return f"{name} in {FILE}" if name in _saved else "the default"


def choose(caller: str, **settings: object) -> None:
    """Override some settings: all of them, or none if one is bad. None ends an override."""
    parsed = {name: _parse(name, given, f"{caller}: {name}") for name, given in settings.items() if given is not None}
    for name in settings.keys() - parsed.keys():
        _chosen.pop(name, None)
    _chosen.update(parsed)


def _is_our_command() -> bool:
    """Whether this process is the `rocarray` command, which has to start even if the settings are bad."""
    if sys.argv[:1] == ["-m"]:  # Python is still looking for the module, whose name comes before the arguments
        return sys.orig_argv[-len(sys.argv) :][0].removeprefix("-m") == "rocarray"
    return any(os.path.basename(program) == "rocarray" for program in sys.argv[:1])


def _load() -> None:
    """Read the file and try each variable, so that a bad value is reported at import and not in the middle of a run."""
    try:
        _saved.update({name: _parse(name, v, f"{FILE}: {name}") for name, v in file.read(FILE, SETTINGS).items()})
    except ValueError as error:
        FAULTS[file.VARIABLE] = str(error)
    for name in SETTINGS:
        try:
            get(name)
        except ValueError as error:
            FAULTS[variable(name)], _chosen[name] = str(error), SETTINGS[name].default
    if FAULTS and not _is_our_command():
        raise ValueError("\n".join(FAULTS.values()))


FILE = file.locate()
_load()
