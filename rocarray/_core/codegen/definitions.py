"""What a kernel can compute for one element: a typed loop, or a step of a reduction."""

from typing import NamedTuple


class Loop(NamedTuple):
    """One type signature of an elementwise operation."""

    name: str
    inputs: str  # type characters
    outputs: str
    body: str  # a C++ expression in a, b, c; see scalar.loop_function
    cost: int = 1  # roughly, in additions


class Fold(NamedTuple):
    """One type signature of a reduction. The strings are C++ expressions; see scalar.fold_struct."""

    name: str
    inputs: str
    outputs: str  # one character
    state: str  # the C++ type of the running value
    state_size: int  # its sizeof: 1, 2, or a multiple of 4
    start: str  # the state that `merge` leaves without effect
    lift: str  # the state of one element, from the inputs a, b
    merge: str  # of the states a and b; the order of merging is unspecified
    finish: str = "a"  # the result, from the state a and the f64 n
    cost: int = 1
