"""Applies an operation in place to the elements that index arrays pick, as if one index after another."""

import functools
from collections.abc import Sequence

from rocarray._core.codegen import scalar
from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.types import C_TYPES, INTEGERS
from rocarray._core.dtypes import device_dtype, type_char
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.kernel import Written, kernel
from rocarray._core.primitives.places import Axes, Index, item_type
from rocarray._core.primitives.scatter import IN_ORDER, Offsets, locate, stage
from rocarray._core.primitives.sort import sorting_indices
from rocarray._core.strided import Strided


@functools.cache
def update_source(loop: Loop, char: str, index: str = "i64") -> str:
    """The kernel `update`, which applies `loop` to elements of the type `char`, at indices of a C++ type."""
    headers = [*scalar.headers([loop], char), "places.h"]
    operand = "values.at(outer, row, inner), " if len(loop.inputs) == 2 else ""
    return (
        "".join(f'#include "{header}"\n' for header in headers)
        + scalar.loop_function(loop, "operation")
        + f"using Item = {memory_type(char)};\nusing Operand = {memory_type(loop.inputs[-1])};\n"
        f"using Index = {index};\n"
        "RA_INLINE Item updated(Item item, const Values<Operand>& values, i64 outer, i64 row, i64 inner) {\n"
        f"    {C_TYPES[loop.outputs]} result;\n"
        f"    operation(cast<{C_TYPES[loop.inputs[0]]}>(cast<{C_TYPES[char]}>(item)), {operand}result);\n"
        f"    return cast<{C_TYPES[char]}>(result);\n"
        '}\n#include "update.h"\n'
    )


def add_at_source(item: str) -> str:
    """The GPU kernel `add_at`, for this C++ type."""
    return f'using Item = {item};\n#include "gpu_add_at.h"\n'


def update(
    loop: Loop, target: Strided, indices: Sequence[Index], values: Strided | None, before: Axes = (), after: Axes = ()
) -> None:
    """Replace each element that `gather` would read with the result of `loop` for it and, if given, its value."""
    places, offsets = locate(target, indices, before, after)
    if offsets is None:
        return
    device, char = target.device, type_char(target.dtype)
    runs, _ = places.runs(target)
    on_gpu = device.kind != "cpu"
    if on_gpu and values is not None and loop.name == "add" and loop.outputs in INTEGERS and char in "iIlL":
        add = kernel(device, add_at_source(item_type(target.dtype)), "add_at")
        addends = stage(values, places, target.dtype, target)
        add.for_each(runs, *places.arguments(), Written(target), *offsets, *addends)
        return
    staged = (None, 0, 0, 0) if values is None else stage(values, places, device_dtype(loop.inputs[1]), target)
    rows = None
    if on_gpu:
        rows = sorting_indices(offsets.indices.reshape(-1), 0)
        offsets = Offsets(gather(offsets.indices, [Index(rows, rows.size, offsets.indices.itemsize, None)]))
    kernel(device, update_source(loop, char, offsets.index_type), "update").for_each(
        runs, *places.arguments(), Written(target), *offsets, *staged, rows, cost=IN_ORDER
    )
