"""The method `ufunc.at`."""

from typing import Any, cast

import numpy

from rocarray._core import foreign, upcalls
from rocarray._core.codegen.definitions import Loop
from rocarray._core.construction import zeros
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import type_code
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_target, deliver, device_for, warn_of_lost_imaginary_part
from rocarray._core.primitives.places import Axes, Index, axes_of
from rocarray._core.primitives.update import update
from rocarray._core.ufuncs import promotion
from rocarray._core.ufuncs.elementwise import kind_of
from rocarray._core.ufuncs.ufunc import ufunc
from rocarray._routines.indexing.advanced import Selection, fitted

__all__: list[str] = []  # ufuncs reach `at` through the table of upcalls


def at(function: ufunc, a: Any, indices: Any, b: Any = None) -> None:
    """Apply a ufunc in place to `a[indices]` and `b`, once for each time that an element is named."""
    name = function.__name__
    if function.nout != 1:
        raise ValueError(f"{name}.at: only ufuncs with a single output are supported")
    if (b is None) != (function.nin == 1):
        raise ValueError(f"{name}.at: a second operand is {'needed' if b is None else 'given to a unary ufunc'}")
    if owners := foreign.claimants((a, indices, b)):
        foreign.delegate(owners, promotion.model(name), "at", (a, indices, b)[: function.nin + 1], {})
        return
    if not isinstance(a, ndarray | numpy.ndarray):
        raise TypeError(f"{name}.at: the first operand must be an array, not a {type(a).__name__}")
    target = as_target(a, device_for(a, indices, b))
    if not target.flags.writeable:
        raise ValueError(f"{name}.at: the array is read-only")
    values = None if b is None else as_operand(b, target.device)
    kinds = tuple(kind_of(operand) for operand in (target, values) if operand is not None)
    loop = cast(Loop, promotion.resolve(name, kinds, kinds[:1], None, "unsafe").definition)
    warn_of_lost_imaginary_part([type_code(loop.outputs)], kinds[:1])

    selection = Selection(target, indices)
    before: Axes
    after: Axes
    if selection.is_basic:
        picked = [Index(zeros((), numpy.int64, device=target.device), 1, 0, None)]
        shape, before, after = selection.view.shape, [], axes_of(selection.view)
    else:
        picked, shape = selection.indices()
        shape, (before, after) = selection.result_shape(shape), selection.around()
    if values is not None:
        spread = fitted(values, shape)
        if name == "power" and loop.inputs[1] in "bhil" and spread.size and (values < 0).any():
            raise ValueError("Integers to negative integer powers are not allowed.")
        values = spread
    update(loop, selection.view, picked, values, before, after)
    deliver(target, a)


upcalls.register({"at": at}, "ufunc.")
