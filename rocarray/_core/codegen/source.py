"""Join a kernel's text with its prelude and headers, so that no compiler has to find a file."""

import functools
import os
import re
from collections.abc import Container

from rocarray._core.drivers.target import Target

_KERNELS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "kernels")
_INCLUDE = r'(?m)^#include "(\w+\.h)"$'
_KERNEL = (
    r'(?m)^(?:RA_(?:RESIDENT_)?KERNEL\(.*\)|extern "C" void) (?P<written>\w+)\(.*\{\n(?:.*\n)*?\}\n'
    r"|^RA_FOR_(?:EACH|PLACES)\((?P<made>\w+),.*\)\n"
)


@functools.cache
def _read(header: str) -> str:
    with open(os.path.join(_KERNELS, header), encoding="utf-8") as file:
        return file.read()


def with_headers(text: str) -> str:
    """Put the files of `kernels/` in place of the lines that include them."""
    included: set[str] = set()

    def expand(line: re.Match[str]) -> str:
        header = line[1]
        if header in included:
            return ""
        included.add(header)
        return re.sub(_INCLUDE, expand, _read(header))

    return re.sub(_INCLUDE, expand, text)


def assemble(target: Target, text: str) -> str:
    """A whole source: the target's prelude, then `text`, with their headers."""
    start = "#define RA_CAUTIOUS\n" * target.cautious + f"constexpr int WAVE = {target.wave_size};\n"
    return with_headers(f'{start}#include "prelude_{target.dialect}.h"\n{text}')


def only_kernels(source: str, names: Container[str]) -> str:
    """A whole source without its other kernels. The definition of each must begin and end in the first column."""
    return re.sub(_KERNEL, lambda found: found[0] if (found["written"] or found["made"]) in names else "", source)
