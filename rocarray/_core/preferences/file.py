"""Finds and reads the settings file."""

import codecs
import os
from collections.abc import Collection

VARIABLE = "ROCARRAY_CONFIG"
MOST_BYTES = 1 << 20


def user_folder(variable: str, fallback: str) -> str | None:
    """Our folder under the one that an XDG variable names. None for a user who has no home folder."""
    for base in (os.environ.get(variable, ""), os.path.expanduser(fallback)):
        if os.path.isabs(base):
            return os.path.join(base, "rocarray")
    return None


def locate() -> str | None:
    """The file that the user names, or else the usual one if it is there."""
    if named := os.environ.get(VARIABLE):
        return os.path.abspath(os.path.expanduser(named))
    folder = user_folder("XDG_CONFIG_HOME", "~/.config")
    return path if folder and os.path.exists(path := os.path.join(folder, "config.toml")) else None


def read(path: str | None, keys: Collection[str]) -> dict[str, object]:
    """The file's values by key. A relative `cache_dir` is taken from the file's folder."""
    if path is None:
        return {}
    import tomllib  # most users have no file, and need not wait for this

    try:
        with open(path, "rb") as stream:
            content = stream.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise ValueError("it is larger than 1 MiB")
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        table = tomllib.loads(content.decode("utf-16" if wide else "utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        named = f", which {VARIABLE} names" if os.environ.get(VARIABLE) else ""
        reason = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read the settings in {path}{named}: {reason}") from None
    for key in table:
        if key not in keys:
            raise ValueError(f"{path}: there is no setting {key!r}. The settings are {', '.join(keys)}")
    if isinstance(folder := table.get("cache_dir"), str) and folder.strip():
        table["cache_dir"] = os.path.join(os.path.dirname(path), os.path.expanduser(folder))
    return table
