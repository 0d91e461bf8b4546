"""A kernel, as the window describes it to the generators: its operands, its steps, and the loops around them.

The enumerations have the values of their namesakes in window/program.pxd.
"""

import enum
from typing import NamedTuple

from rocarray._core.codegen.definitions import Fold, Loop


class Skeleton(enum.IntEnum):
    ELEMENTS = 0
    TILES = 1
    ROWS = 2
    COLUMNS = 3
    HOST = 4
    PASSES = 5


class Stepping(enum.IntEnum):
    STRIDED = 0
    UNIFORM = 1
    ADJACENT = 2
    VECTOR = 3
    TILED = 4


class Operand(NamedTuple):
    char: str
    is_counter: bool
    stepping: Stepping
    step_set: int
    box: int | None  # it may be read only inside this box


# Each step defines the next values, counted from 0: one, or one for each output, or none for Store and Lift.


class Load(NamedTuple):
    operand: int


class Literal(NamedTuple):
    char: str  # its value is the next of the kernel's constants


class Apply(NamedTuple):
    loop: Loop
    inputs: tuple[int, ...]


class Cast(NamedTuple):
    char: str
    value: int


class Select(NamedTuple):
    box: int
    inside: int
    outside: int


class Total(NamedTuple):
    fold: int  # its result for the current row


class Store(NamedTuple):
    operand: int
    value: int
    per_row: bool = False


class Lift(NamedTuple):
    fold: Fold
    inputs: tuple[int, ...]


Step = Load | Literal | Apply | Cast | Select | Total | Store | Lift


class Description(NamedTuple):
    operands: tuple[Operand, ...]
    steps: tuple[Step, ...]
    boxes: tuple[int, ...]  # for each, a bit for every axis along which it is bounded
    skeleton: Skeleton
    # The rest is for GPUs; kernels/gpu_*.h say what each does.
    rank: int
    kept_rank: int
    run: int
    unroll: int
    tile_axis: int
    scattered: bool
    wide: bool  # indices have 64 bits
    stacked: bool = False  # a thread's points are in one column of neighbouring rows
    ragged: bool = False  # the edge of a box may cut through a run
    one_round: bool = False  # one cursor holds all of a thread's share of a fold
