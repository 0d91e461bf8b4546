"""Folders for compilers to work in: with room, and where no other user can replace what they build."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

REMEDY = "needs a folder with room to write in, where no other user can replace our files. Set TMPDIR to one."

_UNMAPPED_USER = 65534  # as whom the machine's root appears in an unprivileged container
_LEAST_FREE_BYTES = 16 << 20
_TRIAL_BYTES = 1 << 16


def _lets_others_replace(folder: os.stat_result) -> bool:
    shared = folder.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not folder.st_mode & stat.S_ISVTX
    return bool(shared) or folder.st_uid not in (os.geteuid(), 0, _UNMAPPED_USER)


def _safe_places() -> Iterator[str]:
    usual = ("/tmp", "/dev/shm", os.environ.get("XDG_RUNTIME_DIR"), os.path.expanduser("~"))
    for place in filter(None, (os.environ.get("TMPDIR"), *usual)):
        with suppress(OSError):
            if not _lets_others_replace(os.stat(place)):
                yield place


def private_folders() -> Iterator[tempfile.TemporaryDirectory[str]]:
    """Yield a new folder in each usual place that allows one."""
    for parent in _safe_places():
        try:
            folder = tempfile.TemporaryDirectory(prefix="rocarray-", dir=parent, ignore_cleanup_errors=True)
        except OSError:
            continue
        yield folder


def _has_room(folder: str | Path) -> bool:
    try:
        with tempfile.NamedTemporaryFile(prefix="rocarray-", dir=folder) as file:  # only a write shows a spent quota
            file.write(bytes(_TRIAL_BYTES))
        usage = shutil.disk_usage(folder)
    except OSError:
        return False
    return usage.free >= _LEAST_FREE_BYTES or usage.total == 0  # some file systems give no figures


@cache
def _check_amd_cache() -> None:
    base = os.environ.get("AMD_COMGR_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(base).absolute()
    if not _has_room(next(place for place in (folder, *folder.parents) if os.path.exists(place))):
        os.environ["AMD_COMGR_CACHE"] = "0"


def make_room_for_hiprtc() -> bool:
    """Steer AMD's compiler away from full disks, since it ends the process if a write fails. False if all are full.

    It has a cache of its own, and works in TMPDIR. Variables are the only way to tell it otherwise.
    """
    _check_amd_cache()
    place = next(filter(_has_room, _safe_places()), None)
    if place not in (None, os.environ.get("TMPDIR") or "/tmp"):
        os.environ["TMPDIR"] = str(place)
    return place is not None
