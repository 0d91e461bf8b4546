"""What a kernel can compute for one element: a typed loop, or a step of a reduction."""

from collections.abc import Callable
from typing import NamedTuple

from rocarray._core.drivers.target import Target


class UserFunction(NamedTuple):
    """A user's C++ for one element. It is given an array of the addresses of the inputs and then the outputs."""

    name: str
    text: str  # defines it, and nothing that could clash with another's text
    translate: Callable[[str, Target], str]  # makes source for a target of the texts of one kernel, joined


class Loop(NamedTuple):
    """One type signature of an elementwise operation."""

    name: str
    inputs: str  # type characters
    outputs: str
    body: str  # a C++ expression in a, b, c; see scalar.loop_function
    cost: int = 1  # roughly, in additions
    user: UserFunction | None = None  # takes the place of `body`
    preamble: str = ""  # what the body calls, with its #includes; its names must differ from any other preamble's
    may_not_end: bool = False  # on a made-up input, such as a GPU's lanes have past the end of an array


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
