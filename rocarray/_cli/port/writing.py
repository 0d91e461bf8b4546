"""Changes all of the files or none, and never leaves one half written."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rocarray._cli.port.results import Change


def apply(changes: Sequence[Change]) -> None:
    """Both versions of every file are on the disk before the first is replaced, so undoing needs no space."""
    with contextlib.ExitStack() as cleanup:
        staged = [(each, _stage(each, each.old, cleanup), _stage(each, each.new, cleanup)) for each in changes]
        replaced: list[tuple[Path, str]] = []
        try:
            for change, old, new in staged:
                if change.path.read_bytes() != change.old:
                    raise OSError(errno.EBUSY, "another program has changed it meanwhile", change.path)
                replaced.append((change.path, old))
                os.replace(new, change.path)
        except BaseException as error:
            _undo(replaced, error)
            raise


def _stage(change: Change, data: bytes, cleanup: contextlib.ExitStack) -> str:
    """A file beside the one to change, with its owner, mode and extended attributes."""
    try:
        descriptor, name = tempfile.mkstemp(prefix=".rocarray-port-", dir=change.path.parent)
        cleanup.callback(Path(name).unlink, missing_ok=True)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        status = change.path.stat()
        for owner in (status.st_uid, -1):  # only root may give a file away; others can still keep its group
            with contextlib.suppress(OSError):
                os.chown(name, owner, status.st_gid)
        shutil.copystat(change.path, name)
        if data != change.old:
            os.utime(name)  # or make, and Python's cached bytecode, could miss the change
    except OSError as error:
        raise OSError(error.errno, f"it cannot be replaced ({error.strerror})", change.path) from None
    return name


def _undo(replaced: Sequence[tuple[Path, str]], cause: BaseException) -> None:
    for path, old in replaced:
        try:
            os.replace(old, path)
        except OSError:
            cause.add_note(f"{path} could not be put back, and may be in its ported form.")
