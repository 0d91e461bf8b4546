"""What the GPU kernels that work in whole blocks share: cutting work into parts, and keys as ordinal.h reads them."""

from typing import Any

import numpy

from rocarray._core.primitives.kernel import Kernel

_MOST_BLOCKS = 1 << 21  # AMD counts a launch's threads in 32 bits


def parts_of(total: int, size: int) -> int:
    """How many parts of this size cover the total."""
    return -(-total // size)


def launch_blocks(entry: Kernel, blocks: int, threads: int, *arguments: Any) -> None:
    """Run any number of blocks of a kernel whose first argument is the number of the launch's first block."""
    for first in range(0, blocks, _MOST_BLOCKS):
        entry.launch(min(blocks - first, _MOST_BLOCKS), threads, first, *arguments)


def constants(**values: int) -> str:
    """Kernel source that defines these integers."""
    return "".join(f"constexpr int {name} = {value:d};\n" for name, value in values.items())


def key_source(dtype: numpy.dtype) -> str:
    """What ordinal.h needs to know of a type that is not complex."""
    is_float = dtype.kind not in "biu"
    infinite = int(numpy.array(numpy.inf, dtype).view(f"u{dtype.itemsize}")) if is_float else 0
    signed = constants(SIGNED=dtype.kind not in "bu")
    return f"using Raw = u{8 * dtype.itemsize};\n{signed}constexpr u64 INFINITE = {infinite:#x};\n"
