"""Compiled code in a folder that many processes share. No fault in the folder stops the caller."""

import contextlib
import hashlib
import os
import stat
import time
import warnings
from collections.abc import Iterator

SIZE_LIMIT = 512 << 20
BLOCK_SIZE = 4096  # the least that a file takes on most disks
SUFFIX = ".kernel"
PARTIAL_SUFFIX = ".kernel-partial"

# An entry is MAGIC, the SHA-256 of its key and code, then the code. Another layout needs another MAGIC.
MAGIC = b"rocarray kernel 1\n"
HEADER_SIZE = len(MAGIC) + hashlib.sha256().digest_size

# Listing a full folder is slow, so on average it happens once for each SIZE_LIMIT / TRIMS_PER_FILL bytes written.
TRIMS_PER_FILL = 16
STALE_SECONDS = 3600

_warned: set[str] = set()


class DiskCache:
    """Entries by key, a SHA-256 digest. Past `limit` bytes, those unused for longest are removed."""

    def __init__(self, folder: str, limit: int = SIZE_LIMIT) -> None:
        self.folder = folder
        self.limit = limit

    def read(self, key: bytes) -> bytes | None:
        """The code stored under `key`, or None if it is missing, damaged or not to be trusted."""
        try:
            with self._opened() as folder:
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with _descriptor(key.hex() + SUFFIX, flags, folder) as descriptor:
                    status = os.fstat(descriptor)
                    if not stat.S_ISREG(status.st_mode) or not _is_protected(status):
                        return None
                    with open(descriptor, "rb", closefd=False) as file:
                        header, code = file.read(HEADER_SIZE), file.read()
                    if time.time() - status.st_mtime > STALE_SECONDS:
                        with contextlib.suppress(OSError):
                            os.utime(descriptor)
        except OSError:
            return None
        return code if header == _header(key, code) else None

    def write(self, key: bytes, code: bytes) -> None:
        """Store code, or warn once that the folder cannot be used."""
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            with self._opened() as folder:
                _replace(folder, key.hex() + SUFFIX, _header(key, code) + code)
                # The key serves as a fair die that needs no count shared between processes.
                if int.from_bytes(key[:4]) / 2**32 * self.limit < _space(HEADER_SIZE + len(code)) * TRIMS_PER_FILL:
                    self._trim(folder)
        except OSError as error:
            if self.folder not in _warned:
                _warned.add(self.folder)
                warnings.warn(
                    f"rocarray cannot keep compiled kernels in {self.folder!r} ({error.strerror or error}), so each "
                    "run will compile them again. ROCARRAY_CACHE_DIR names another folder.",
                    RuntimeWarning,
                    stacklevel=1,
                )

    @contextlib.contextmanager
    def _opened(self) -> Iterator[int]:
        # Every access goes through the descriptor that was checked, so the path cannot be swapped afterwards.
        with _descriptor(self.folder, os.O_RDONLY | os.O_DIRECTORY) as folder:
            if not _is_protected(os.fstat(folder)):
                raise PermissionError("another user can write to it; it must be yours, with `chmod go-w`")
            yield folder

    def _trim(self, folder: int) -> None:
        entries = []
        for name in os.listdir(folder):
            if name.endswith((SUFFIX, PARTIAL_SUFFIX)):
                with contextlib.suppress(OSError):  # another process may be trimming too
                    status = os.lstat(name, dir_fd=folder)
                    if name.endswith(SUFFIX):
                        entries.append((status.st_mtime_ns, _space(status.st_size), name))
                    elif time.time() - status.st_mtime > STALE_SECONDS:  # its writer was killed
                        os.unlink(name, dir_fd=folder)
        excess = sum(size for _, size, _ in entries) - self.limit
        for _, size, name in sorted(entries):
            if excess <= 0:
                break
            excess -= size
            with contextlib.suppress(OSError):
                os.unlink(name, dir_fd=folder)


def _space(nbytes: int) -> int:
    return -(-nbytes // BLOCK_SIZE) * BLOCK_SIZE


def _header(key: bytes, code: bytes) -> bytes:
    return MAGIC + hashlib.sha256(key + code).digest()


def _is_protected(status: os.stat_result) -> bool:
    return status.st_uid in (os.geteuid(), 0) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


@contextlib.contextmanager
def _descriptor(name: str, flags: int, folder: int | None = None) -> Iterator[int]:
    descriptor = os.open(name, flags, 0o644, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _replace(folder: int, name: str, content: bytes) -> None:
    """Write a file so that readers see all of it or none. The checksum covers a crash, so there is no fsync."""
    partial = os.urandom(12).hex() + PARTIAL_SUFFIX
    try:
        with (
            _descriptor(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, folder) as descriptor,
            open(descriptor, "wb", closefd=False) as file,
        ):
            file.write(content)
        os.replace(partial, name, src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(partial, dir_fd=folder)
        raise
