"""Finds and reads a project's files, and hands each to the code for its language."""

import codecs
import errno
import os
import re
from pathlib import Path

from rocarray._cli.port import cuda_files, python_files
from rocarray._cli.port.results import Change, LeftAlone, Problem

_PYTHON = (".py", ".pyi", ".pyw")
_CUDA = (".cu", ".cuh")
_OTHER_C = (".h", ".hh", ".hpp", ".hxx", ".inl", ".c", ".cc", ".cpp", ".cxx")
_ONLY_SEARCHED = (".pyx", ".pxd", ".pxi", ".ipynb")
_SOURCES = (*_PYTHON, *_CUDA, *_OTHER_C, *_ONLY_SEARCHED)
_SKIPPED_FOLDERS = ("__pycache__", "site-packages", "dist-packages", "node_modules")
_MARKS_OF_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")
_IMPORT_OF_CUPY = re.compile(rb'(?:^|"|\\n)[ \t]*(?:from|c?import) +cupy(?:x|_backends)?\b')


class Project:
    """A folder or a single file. `path` has no symbolic link in it, and none below it is followed."""

    def __init__(self, path: Path) -> None:
        self.folder = path if path.is_dir() else path.parent
        self._skipped: dict[Path, list[Problem]] = {}
        files = self._walk() if path.is_dir() else [path]
        self._sources = [file for file in files if _suffix(file) in _SOURCES]
        if not path.is_dir() and not self._sources:
            raise OSError(errno.EINVAL, "this is neither a folder, nor a Python file, nor a .cu or .cuh file", path)
        self._file_names = {file.name for file in files}

    def _walk(self) -> list[Path]:
        def unreadable(error: OSError) -> None:
            if Path(error.filename) == self.folder:
                raise error
            self._skipped[Path(error.filename)] = [LeftAlone(f"it cannot be read ({error.strerror})").problem]

        files = []
        for parent, folders, names in os.walk(self.folder, onerror=unreadable):
            folders[:] = [name for name in folders if not _is_skipped(Path(parent, name))]
            for path in (Path(parent, name) for name in (*folders, *names)):
                if not os.path.islink(path):
                    files += [] if path.name in folders else [path]
                elif path.name in folders or path.suffix.lower() in (*_PYTHON, *_CUDA):
                    self._note_link(path)
        return sorted(files)

    def _note_link(self, link: Path) -> None:
        target = Path(os.path.realpath(link))
        if not (target.is_relative_to(self.folder) and os.path.exists(target) and target.suffix == link.suffix):
            self._skipped[link] = [LeftAlone(f"it is a symbolic link to {target}").problem]

    def _has_header(self, folder: Path, name: str) -> bool:
        return name.rpartition("/")[2] in self._file_names or os.path.exists(folder / name)

    def _declared_names(self) -> set[str]:
        names: set[str] = set()
        if any(path.suffix.lower() in _CUDA for path in self._sources):
            for path in (path for path in self._sources if path.suffix.lower() in (*_CUDA, *_OTHER_C)):
                try:
                    names |= cuda_files.declared_names(_read(path))
                except LeftAlone:
                    continue  # it is reported in its turn
        return names

    def examine(self) -> tuple[list[Change], dict[Path, list[Problem]]]:
        """Read every source as it is now."""
        changes, problems, declared = [], dict(self._skipped), self._declared_names()
        for path in self._sources:
            try:
                old = _read(path)
                new, found = self._port(path, old, declared)
            except LeftAlone as refusal:
                problems[path] = [refusal.problem]
                continue
            problems[path] = sorted(set(found))
            if new != old:
                changes.append(Change(path, old, new))
        return changes, problems

    def _port(self, path: Path, data: bytes, declared: set[str]) -> tuple[bytes, list[Problem]]:
        def has_header(name: str) -> bool:
            return self._has_header(path.parent, name)

        if path.suffix.lower() in _CUDA:
            return cuda_files.port(data, has_header, declared)
        if path.suffix.lower() in _OTHER_C:
            name = cuda_files.first_cuda_name(data)
            return data, [Problem(name.line, f"{name.text}: only .cu and .cuh files get HIP's names")] if name else []
        if path.suffix.lower() not in _ONLY_SEARCHED:
            return python_files.port(data, has_header)
        message = f"CuPy is imported here, and {path.suffix} files are neither checked nor rewritten"
        lines = enumerate(data.splitlines(), 1)
        return data, [Problem(number, message) for number, line in lines if _IMPORT_OF_CUPY.search(line)]


def _is_skipped(folder: Path) -> bool:
    is_environment = any(os.path.lexists(folder / mark) for mark in _MARKS_OF_ENVIRONMENTS)
    return folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or is_environment


def _suffix(path: Path) -> str:
    """A script without a suffix is known by its first line."""
    if path.suffix or not os.path.isfile(path):
        return path.suffix.lower()
    try:
        with path.open("rb") as file:
            return ".py" if re.match(rb"#!.*\bpython", file.readline(256)) else ""
    except OSError:
        return ""


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():  # reading a pipe would never end
            raise LeftAlone("it is not a regular file")
        data = path.read_bytes()
    except OSError as error:
        raise LeftAlone(f"it cannot be read ({error.strerror})") from None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        raise LeftAlone("it is in UTF-16 or UTF-32; save it as UTF-8")
    if b"\0" in data:
        raise LeftAlone("it is binary, or in UTF-16 without a byte-order mark")
    return data
