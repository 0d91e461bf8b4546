"""Read compiled GPU code: whose it is, whether it is whole, and the names and parameters of AMD kernels.

A driver is given the code without its length, so it would read past the end of a file that has been cut short.
"""

import re
import struct
from collections.abc import Iterator
from typing import Any, Literal

from rocarray._core.drivers.errors import CompileError, DeviceError

_ELF = b"\x7fELF"
_ELF_MACHINES = {224: "amd", 190: "nvidia"}
_RELOCATIONS, _DYNAMIC_SYMBOLS, _FUNCTION = 4, 11, 2
_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
_COMPRESSED_BUNDLE = b"CCOB"
_FATBIN = struct.pack("<I", 0xBA55ED50)
_PTX = re.compile(rb"^\s*\.target\s+sm_", re.MULTILINE)
_METADATA_NOTE = re.compile(rb"\x07\0\0\0(.{4})\x20\0\0\0AMDGPU\0\0", re.DOTALL)  # its name's size, its own, its type

_WANTED = {
    "amd": "an AMD GPU loads a code object, as `hipcc --genco` builds",
    "nvidia": "an NVIDIA GPU loads a cubin, a fatbin or PTX, as `nvcc --cubin` builds",
}


def _vendor_and_size(code: bytes) -> tuple[str | None, int]:
    """Whose code this is, if that shows, and how long its headers say that it is."""
    if code.startswith(_ELF):
        machine, segments, sections, *sizes = struct.unpack_from("<18xH12xQQ6x4H", code)
        return _ELF_MACHINES.get(machine), max(segments + sizes[0] * sizes[1], sections + sizes[2] * sizes[3])
    if code.startswith(_BUNDLE):
        at, end = len(_BUNDLE) + 8, 0
        for _ in range(struct.unpack_from("<Q", code, len(_BUNDLE))[0]):
            offset, size, name_size = struct.unpack_from("<3Q", code, at)
            at, end = at + 24 + name_size, max(end, offset + size)
        return "amd", max(at, end)
    if code.startswith(_FATBIN):
        return "nvidia", sum(struct.unpack_from("<6xHQ", code))
    if code.startswith(_COMPRESSED_BUNDLE):
        raise ValueError("it is compressed, which hides its kernels' parameters: build it with --no-offload-compress")
    if _PTX.search(code):
        return "nvidia", len(code)
    raise ValueError("it is not compiled GPU code. Source goes in `code=`")


def check(code: bytes, vendor: Literal["amd", "nvidia"]) -> None:
    """Raise ValueError if `code` is cut short, or is not for this vendor's GPUs."""
    try:
        owner, size = _vendor_and_size(code)
    except (struct.error, OverflowError):
        raise ValueError("it has been cut short") from None
    if owner not in (vendor, None):
        raise ValueError(f"it is for the other vendor's GPUs: {_WANTED[vendor]}. Source, in `code=`, runs on both")
    if size > len(code):
        raise ValueError(f"it has been cut short: it has {len(code)} of its {size} bytes")


def function_pointed_at(code: bytes, variable: str) -> str:
    """The symbol of the function whose address a variable of a code object starts with."""
    table, entry_size, count = struct.unpack_from("<40xQ10xHH", code)
    sections = [struct.unpack_from("<4xI16xQQI", code, table + number * entry_size) for number in range(count)]
    symbols, pointers = [], {}
    for kind, start, size, link in sections:
        if kind == _DYNAMIC_SYMBOLS:
            for name, info, address in struct.iter_unpack("<IB3xQ8x", code[start : start + size]):
                at = sections[link][1] + name
                symbols.append((code[at : code.index(0, at)].decode(), info & 15, address))
        elif kind == _RELOCATIONS:
            for place, symbol, addend in struct.iter_unpack("<Q4xIq", code[start : start + size]):
                pointers[place] = symbol, addend
    for symbol, addend in (pointers[at] for name, _, at in symbols if name == variable and at in pointers):
        for name, kind, address in symbols:
            if kind == _FUNCTION and address == symbols[symbol][2] + addend:
                return name
    raise CompileError("a name expression does not name a __global__ function that other code can see")


class _Metadata:
    """Reads the part of MessagePack that LLVM writes."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> bytes:
        self.at += count
        if self.at > len(self.data):
            raise DeviceError("the code object's metadata is damaged")
        return self.data[self.at - count : self.at]

    def number(self, count: int) -> int:
        return int.from_bytes(self.take(count))

    def value(self) -> Any:
        tag = self.number(1)
        if tag < 0x80 or 0xCC <= tag <= 0xD3:
            return tag if tag < 0x80 else self.number(1 << (tag & 3))
        if tag < 0x90 or tag in (0xDE, 0xDF):
            count = tag & 15 if tag < 0x90 else self.number(2 << (tag & 1))
            return {self.value(): self.value() for _ in range(count)}
        if tag < 0xA0 or tag in (0xDC, 0xDD):
            return [self.value() for _ in range(tag & 15 if tag < 0xA0 else self.number(2 << (tag & 1)))]
        if tag < 0xC0 or 0xD9 <= tag <= 0xDB:
            return self.take(tag & 31 if tag < 0xC0 else self.number(1 << (tag - 0xD9))).decode(errors="replace")
        if tag in (0xC2, 0xC3):
            return tag == 0xC3
        raise DeviceError("the code object's metadata is damaged")


def _notes(code: bytes) -> Iterator[dict[str, Any]]:
    """The metadata of a code object, or of each one in a bundle."""
    for found in _METADATA_NOTE.finditer(code):
        yield _Metadata(code[found.end() :][: int.from_bytes(found[1], "little")]).value()


def amd_parameter_sizes(code: bytes, name: str, architecture: str) -> list[int]:
    """The size of each parameter of the kernel whose symbol is `name`."""
    processor = architecture.partition(":")[0]
    for note in sorted(_notes(code), key=lambda note: processor not in note.get("amdhsa.target", "")):
        for kernel in note.get("amdhsa.kernels", ()):
            if kernel[".name"] == name:
                return [arg[".size"] for arg in kernel.get(".args", ()) if not arg[".value_kind"].startswith("hidden")]
    raise DeviceError(f"the code object does not describe the parameters of {name!r}")
