"""Load the first usable one of several shared libraries, and look up its functions."""

import ctypes
import os
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from rocarray._core.drivers.errors import DeviceError, MissingLibraryError


class Library:
    """A loaded shared library. It is never unloaded."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded = ctypes.CDLL(str(path), os.RTLD_NOW | os.RTLD_LOCAL)

    def address(self, symbol: str) -> int | None:
        """Return where a symbol of this library, or of one that it depends on, is."""
        try:
            return ctypes.cast(self._loaded[symbol], ctypes.c_void_p).value
        except AttributeError:
            return None

    def table(self, symbols: Iterable[str]) -> bytes:
        """Return the symbols' addresses, laid out as a struct of function pointers."""
        return b"".join(struct.pack("P", self.address(symbol)) for symbol in symbols)

    def fingerprint(self, beside: str | None = None) -> str:
        """Tell this build from others, which the version that a library reports need not do.

        `beside` is the pattern of files in its folder that count as part of it.
        """
        own = self.path.resolve()
        others = {path.resolve() for path in own.parent.glob(beside) if path.exists()} if beside else set()
        return ", ".join(
            f"{path} ({path.stat().st_size} bytes, {int(path.stat().st_mtime)})" for path in (own, *sorted(others))
        )


def _explain(path: Path, error: OSError) -> str:
    message = str(error).removeprefix(f"{path}: ")
    newer = path.with_name("libstdc++.so.6")
    if "GLIBCXX_" not in message and "CXXABI_" not in message:
        return message
    if newer.exists():
        return f"{message}. An older C++ library was loaded first: start Python with LD_PRELOAD={newer}"
    return (
        f"{message}. That C++ library is too old: update it (in conda, `conda install -c conda-forge libstdcxx-ng`), "
        "or start Python with LD_PRELOAD set to a newer libstdc++.so.6"
    )


def load_library(
    name: str,
    candidates: Iterable[Path],
    symbols: Iterable[str],
    remedy: str,
    *,
    needs: str | None = None,
    objection: Callable[[Library], str | None] = lambda library: None,
) -> Library:
    """Return the first candidate that loads, has all the symbols and meets no objection.

    `needs` is the pattern of files beside it that it depends on, and that the loader may not find there by itself.
    """
    symbols = list(symbols)
    refusals = []
    for path in candidates:
        for needed in path.parent.glob(needs) if needs else ():
            with suppress(OSError):
                Library(needed)
        try:
            library = Library(path)
        except OSError as error:
            if path.is_absolute() or not str(error).startswith(f"{path}: cannot open"):
                refusals.append(f"{path} does not load: {_explain(path, error)}")
            continue
        missing = [symbol for symbol in symbols if library.address(symbol) is None]
        refusal = f"lacks {', '.join(missing[:3])}" if missing else objection(library)
        if refusal is None:
            return library
        refusals.append(f"{path} {refusal}")
    if refusals:
        raise DeviceError("\n  ".join([f"the installed {name} is not usable:", *refusals]) + f"\n{remedy}")
    raise MissingLibraryError(f"{name} is not installed.\n{remedy}")
