"""One group as a kernel sees it: what to compute at each point, and where its operands lie."""

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from rocarray._core.strided cimport MAX_DIMS
from rocarray._core.window.grouping cimport GROUP_BOXES, GROUP_FOLDS, GROUP_NODES, GROUP_SLOTS, Group
from rocarray._core.window.operation cimport MAX_OPERANDS
from rocarray._core.window.tape cimport Access, Node

cdef enum:
    PROGRAM_WORDS = 1024  # room for the steps of all operands; also for the constants, and for the arguments
    CODE_WORDS = 16 * GROUP_NODES * MAX_OPERANDS

cdef enum Opcode:
    # What follows each in the code. All but the last three define the next value.
    LOAD  # operand
    LITERAL  # type
    APPLY  # operation, a value for each input; defines one value for each output
    CAST  # type, value
    SELECT  # box, value inside, value outside
    TOTAL  # fold
    STORE  # operand, value
    STORE_ROW  # the same, once for each row
    FOLD  # operation, a value for each input

cdef enum Skeleton:
    ELEMENTS, TILES, ROWS, COLUMNS, HOST, PASSES

cdef enum Stepping:
    # How an operand moves between neighbours along the fastest axis.
    STRIDED
    UNIFORM  # not at all
    ADJACENT  # by one element
    VECTOR  # by one element, from an aligned address
    TILED  # far, but by one element along the tile axis

cdef struct Operand:
    PyObject* buffer  # NULL for a counter
    int64_t offset
    int64_t address  # set once the buffer has memory; a counter's first value
    const int64_t* frame_steps
    int64_t* steps  # along the collapsed axes
    int code
    int box
    bint loaded
    bint stored
    bint is_only_view  # of its buffer in this kernel
    bint is_spent  # the only view of a buffer that dies with this kernel
    Stepping stepping
    int step_set  # operands with equal steps share their offset arithmetic

cdef struct FoldOutput:
    # A kernel with passes takes only the divisor, and stores the result as it does any other value.
    PyObject* buffer
    int64_t offset
    int64_t address
    double divisor
    int item_size
    int state_size

cdef struct Range:
    int64_t origin
    int64_t extent

cdef struct Loops:
    # The choices that the launcher compiles into the kernel; see codegen.description.
    Skeleton skeleton
    int rank
    int kept_rank
    int run
    int unroll
    int tile_axis
    bint scattered
    bint wide
    bint stacked
    bint ragged
    bint one_round


cdef class Program:
    cdef Group group
    cdef int code[CODE_WORDS]
    cdef int code_count
    cdef int value_count
    cdef Operand operands[GROUP_SLOTS]
    cdef int operand_count
    cdef int64_t constants[PROGRAM_WORDS]
    cdef int constant_count
    cdef FoldOutput folds[GROUP_FOLDS]
    cdef int fold_count
    cdef int box_count
    cdef bint has_passes  # it uses the results of its folds
    cdef int cost  # of one point, roughly in additions
    cdef bint is_staged  # on the CPU it calls array routines; see codegen.host
    cdef int64_t unfused_bytes  # that the nodes would move one by one

    # The space is `outer` by `folded` by `inner` points, where `inner` covers the kept axes that are faster than
    # any folded one. Without folds it is all `outer`.
    cdef int64_t points, outer, folded, inner
    cdef uint64_t folded_axes
    cdef int folded_item_size

    cdef Loops loops
    cdef int team_bits  # a GPU reduction's plan; see kernels/gpu_plan.h
    cdef int64_t splits, span
    cdef int step_sets
    cdef int rank, kept_rank  # after collapsing
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[PROGRAM_WORDS]
    cdef Range ranges[GROUP_BOXES][MAX_DIMS]
    cdef int bounded[GROUP_BOXES]  # a bit for each collapsed axis that the box does not span

    cdef int slot_values[GROUP_SLOTS]
    cdef int slot_operands[GROUP_SLOTS]
    cdef bint slot_written[GROUP_SLOTS]

    cdef void lower(self) noexcept
    cdef void lower_node(self, Node* node) noexcept
    cdef void lower_fold(self, Node* node) noexcept
    cdef int read(self, Access* access) noexcept
    cdef int operand_of(self, int slot) noexcept
    cdef void measure(self) noexcept
    cdef void collapse(self, bint folded_last, int least_rank) noexcept
    cdef bint merges(self, int slow, int fast) noexcept
    cdef int64_t moved_bytes(self) noexcept
    cdef bytes key(self)
    cdef object describe(self)
