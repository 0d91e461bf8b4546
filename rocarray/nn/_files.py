"""Checkpoints, as safetensors files. Stored ones must open for ever: docs/compatibility.md has the format."""

import contextlib
import errno
import importlib
import json
import os
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy

from rocarray._core.construction import asarray
from rocarray._core.dtypes import device_dtype
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device, as_device
from rocarray.nn._autograd import values

VERSION = 1
_STRUCTURE = "rocarray"  # the entry of the file's metadata that says how its arrays are nested
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive, as torch.save and numpy.savez write. Write it again with safetensors",
    b"\x1f\x8b\x08": "a gzip archive. Unpack it first",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with `git lfs pull`",
}


def _safetensors() -> ModuleType:
    try:
        importlib.import_module("safetensors.numpy")
    except ImportError as error:
        raise ImportError("checkpoints need safetensors: pip install 'rocarray[checkpoints]'") from error
    return importlib.import_module("safetensors")


def _flatten(value: Any, path: tuple[str, ...], arrays: dict[str, numpy.ndarray]) -> Any:
    """Return `value` as JSON, and move its arrays to `arrays`, each under its path with dots between the parts."""
    name = ".".join(path)
    if isinstance(value, ndarray | numpy.ndarray):
        if name in arrays or name == "__metadata__":
            raise ValueError(f"save: an array would be stored as {name!r}, and that name is taken")
        if value.dtype == numpy.complex128 or (value.dtype.kind not in "biufc" and value.dtype.name != "bfloat16"):
            raise TypeError(f"save: {name!r} has the dtype {value.dtype}, which safetensors cannot hold")
        arrays[name] = values(value).get(order="C") if isinstance(value, ndarray) else numpy.asarray(value, order="C")
        return {"array": name}
    if isinstance(value, Mapping):
        if odd := [key for key in value if not isinstance(key, str | int)]:
            raise TypeError(f"save: a key must be a string or an integer, but {name or 'the state'!r} has {odd[0]!r}")
        return {"dict": [[key, _flatten(item, (*path, str(key)), arrays)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        items = [_flatten(item, (*path, str(place)), arrays) for place, item in enumerate(value)]
        return {"tuple" if isinstance(value, tuple) else "list": items}
    value = value.item() if isinstance(value, numpy.generic) else value
    if value is None or isinstance(value, str | int | float):
        return value
    advice = ": save its state_dict()" if hasattr(value, "state_dict") else ""
    raise TypeError(f"save: {name!r} is a {type(value).__name__}, which a checkpoint cannot hold{advice}")


def _rebuild(node: Any, arrays: Mapping[str, ndarray]) -> Any:
    match node:
        case {"array": str(name)}:
            return arrays[name]
        case {"dict": list(items)}:
            return {key: _rebuild(item, arrays) for key, item in items}
        case {"list": list(items)}:
            return [_rebuild(item, arrays) for item in items]
        case {"tuple": list(items)}:
            return tuple(_rebuild(item, arrays) for item in items)
        case None | str() | int() | float():
            return node
    raise ValueError(f"{node!r:.60} describes nothing")


def _flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `target` once it is whole and on the disk."""
    if target.exists() and not target.is_file():  # renaming would destroy a pipe or a device
        raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "Not a regular file")
    draft = target.with_name(f".rocarray-{secrets.token_hex(8)}.tmp")
    draft.touch(exist_ok=False)
    try:
        mode = (target if target.exists() else draft).stat().st_mode
        draft.chmod(0o600)
        yield draft
        _flush_to_disk(draft)
        draft.chmod(mode & 0o777)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # some file systems cannot flush a folder
        _flush_to_disk(target.parent)


def save(state: Mapping[Any, Any], path: str | os.PathLike[str]) -> None:
    """Write a dictionary to a safetensors file. Whatever happens, `path` holds the earlier file or the whole new one.

    The values are arrays, numbers, strings and None, in any nesting of dictionaries, lists and tuples.
    A flat dictionary of arrays, such as a module's `state_dict()`, gives the file that PyTorch's users expect.
    """
    if not isinstance(state, Mapping):
        raise TypeError(f"save takes a dictionary, such as model.state_dict(), then a path: not {type(state).__name__}")
    library = _safetensors()
    arrays: dict[str, numpy.ndarray] = {}
    structure = _flatten(state, (), arrays)
    metadata = {"format": "pt"}  # Hugging Face's mark for PyTorch's layout of weights
    if arrays.keys() != state.keys():
        metadata[_STRUCTURE] = json.dumps({"version": VERSION, "state": structure})
    try:
        with _replacing(Path(os.path.realpath(path))) as draft:
            library.numpy.save_file(arrays, draft, metadata)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    except library.SafetensorError as error:
        raise OSError(f"save: cannot write {os.fspath(path)!r}: {error}") from error


def _diagnosis(path: str, complaint: Exception) -> str:
    with open(path, "rb") as file:
        start = file.read(64)
    for signature, description in _OTHER_FORMATS.items():
        if start.startswith(signature):
            return f"load: {path!r} is not a safetensors file, but {description}"
    if len(start) <= 8 or start[8:9] == b"{":  # the length of the header, then the header
        return f"load: {path!r} is truncated or damaged, at {os.path.getsize(path)} bytes ({complaint})"
    return f"load: {path!r} is not a safetensors file ({complaint})"


def _read(file: Any, name: str, path: str, device: Device) -> ndarray:
    stored = file.get_slice(name).get_dtype()
    if stored == "BF16":
        device_dtype("bfloat16")  # makes the type known to NumPy, or says what to install
    elif stored.startswith(("F4", "F6_", "F8_")):
        raise TypeError(f"load: {name!r} in {path!r} has the dtype {stored}, which rocarray lacks")
    return asarray(file.get_tensor(name), device=device)


def load(path: str | os.PathLike[str], device: DeviceLike = None) -> dict[Any, Any]:
    """Read what `save` wrote, or any safetensors file, with its arrays on `device` or the current one."""
    library, place, path = _safetensors(), as_device(device), os.fspath(path)
    open(path, "rb").close()  # for Python's errors, which name the file
    try:
        with library.safe_open(path, "numpy") as file:
            description = (file.metadata() or {}).get(_STRUCTURE)
            arrays = {name: _read(file, name, path, place) for name in file.keys()}  # noqa: SIM118 - it is no dict
    except library.SafetensorError as error:
        raise ValueError(_diagnosis(path, error)) from error
    if description is None:
        return arrays
    try:
        stored = json.loads(description)
        if stored["version"] == VERSION:
            return _rebuild(stored["state"], arrays)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"load: the description of the contents of {path!r} is damaged ({error!r})") from error
    raise ValueError(f"load: {path!r} has format {stored['version']!r}, but this rocarray reads {VERSION}: upgrade it")
