"""Finds how many consecutive nodes may share a kernel."""

from libc.stdint cimport int64_t

from rocarray._core.window.operation cimport MAX_OPERANDS
from rocarray._core.window.tape cimport Access, Node, Tape

cdef enum:
    GROUP_NODES = 64
    GROUP_SLOTS = (GROUP_NODES + 1) * MAX_OPERANDS
    GROUP_FOLDS = 8
    GROUP_STATE_BYTES = 64  # of all folds together
    GROUP_BOXES = 24
    BOX_DIMS = 8  # boxes are not looked for in spaces of higher rank
    NO_BOX = -1

cdef struct Box:
    # The part of the group's iteration space that a smaller node covers.
    int64_t origin[BOX_DIMS]
    int64_t extents[BOX_DIMS]

cdef struct Slot:
    # One view of memory or one counter, in the coordinates of the group. All accesses to it share a value.
    Node* node  # the first to touch it
    Access* access
    int64_t offset
    const int64_t* steps  # NULL for the output of a fold that the group cannot use
    bint is_row  # it began as the output of a fold or as an access of a row node
    int box  # it may be read only in there
    int next  # the next slot on the same buffer, or -1
    int first_use
    int last_use
    int last_write  # or -1
    int64_t translated[BOX_DIMS]


cdef class Group:
    cdef Tape tape
    cdef int start
    cdef int end
    cdef Node* frame  # the first node, whose iteration space is the group's
    cdef Slot slots[GROUP_SLOTS]
    cdef int slot_count
    cdef Box boxes[GROUP_BOXES]
    cdef int box_count
    cdef int compute_units  # of a GPU; 0 on the CPU, whose kernels make one pass
    cdef int first_with_passes  # the first node that is a row node or uses a fold's result

    cdef int64_t stamp
    cdef Node* first_fold
    cdef int row_rank  # of the kept axes, if the folds' results can be used; or else -1
    cdef int waited  # the folds before this node are complete
    cdef int cost
    cdef int recomputed
    cdef int folds
    cdef int state_bytes
    cdef int loads
    cdef int constant_words
    cdef int conflict
    cdef int frame_axes[BOX_DIMS]

    cdef void gather(self, int start, int limit) noexcept
    cdef bint fit(self, Node* node) noexcept
    cdef bint fit_fold(self, Node* node) noexcept
    cdef bint fit_row(self, Node* node) noexcept
    cdef bint fit_box(self, Node* node) noexcept
    cdef bint locate(self, Node* node, Slot* whole, Box* box) noexcept
    cdef void add(self, int index, int position) noexcept
    cdef void spread_over_rows(self, Slot* slot) noexcept
    cdef void wait_for(self, Slot* slot, int index) noexcept
    cdef bint is_same_view(self, Slot* slot, Node* node, Access* access, int64_t offset) noexcept
    cdef bint is_oversized(self) noexcept
    cdef int cheapest_cut(self, int earliest, int latest) noexcept


cdef inline bint is_row_node(Group group, Node* node) noexcept:
    """Whether a node that has joined the group runs once for each row, and not at each point."""
    return node.box == NO_BOX and node.rank < group.frame.rank
