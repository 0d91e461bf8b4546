"""Typed scalar operations, numbered so that a kernel can be described by integers."""

from rocarray._core.dtypes cimport TYPE_COUNT

from rocarray._core.codegen.definitions import Fold
from rocarray._core.codegen.ops import copy_loop
from rocarray._core.codegen.scalar import block_routine
from rocarray._core.codegen.types import TYPE_CHARS

cdef dict by_definition = {}
cdef list by_number = []  # never shrinks, so the window may borrow its references
cdef list copies = [None] * TYPE_COUNT


cdef class Operation:
    """A Loop or a Fold, with its types as codes."""


cpdef Operation operation(object definition):
    """Return the one Operation for a Loop or a Fold."""
    cdef Operation made = by_definition.get(definition)
    if made is not None:
        return made
    chars = definition.inputs + definition.outputs
    if len(chars) > MAX_OPERANDS:
        raise ValueError(f"{definition.name}: {len(chars)} operands are more than the limit of {MAX_OPERANDS}")
    made = Operation.__new__(Operation)
    made.definition = definition
    made.inputs = len(definition.inputs)
    made.outputs = len(definition.outputs)
    for position, char in enumerate(chars):
        made.codes[position] = TYPE_CHARS.index(char)
    made.cost = definition.cost
    made.state_size = definition.state_size if isinstance(definition, Fold) else 0
    made.has_routine = not made.state_size and block_routine(definition) is not None
    made.number = len(by_number)
    by_number.append(made)
    return by_definition.setdefault(definition, made)


cdef Operation copy_operation(int code):
    if copies[code] is None:
        copies[code] = operation(copy_loop(TYPE_CHARS[code]))
    return <Operation>copies[code]


cdef object definition_of(int number):
    return (<Operation>by_number[number]).definition
