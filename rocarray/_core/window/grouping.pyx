"""Finds how many consecutive nodes may share a kernel, and where it is cheapest to cut.

A kernel visits each point of one iteration space once, in any order, and runs the nodes in turn at that point.
That gives the same result as running each node to its end if any two accesses, one of them a write, are the same
view or are disjoint, and nothing touches the output of a fold.

A smaller node may join if it writes a rectangular part, a box, of a view that the group has already written. It
then takes effect only inside the box. That is how `y = 4 * x; y[1:] -= x[:-1]`, `roll` and `concatenate` fuse.

On a GPU, a group whose folds run along rows, each row within one block, may use their results: the kernel makes
several passes over a row while that is in the cache. A result then counts as a view that is broadcast along the row,
and so do the operands of a row node, which has the results' shape. That is how a softmax or a normalization fuses.
"""

cimport cython
from libc.string cimport memcmp, memset

from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.window.fold_plan cimport plan_fold
from rocarray._core.window.operation cimport Operation
from rocarray._core.window.overlap cimport Region, may_overlap
from rocarray._core.window.tape cimport CONSTANT, is_live

cdef enum:
    GROUP_LOADS = 24  # more would spill registers
    PASS_COST = 32  # of a pass's loads and barriers, roughly in additions for each point
    RECOMPUTED_COST = 512  # each pass computes again what it needs; beyond this, storing it is cheaper
    ARGUMENT_WORDS = 480  # GPUs take 4 KiB of arguments, and the loop's own need a few words

cdef int64_t stamps = 0


@cython.final
cdef class Group:
    """The nodes from `start` to `end` of a tape, with their accesses sorted into slots."""

    def __cinit__(self, Tape tape):
        self.tape = tape

    cdef void gather(self, int start, int limit) noexcept:
        """Make this the best group that begins at `start` and ends no later than `limit`."""
        global stamps
        cdef Node* node
        cdef int index = start, position
        stamps += 1
        self.stamp = stamps
        self.start = start
        self.frame = &self.tape.nodes[start]
        self.first_fold = NULL
        self.slot_count = self.box_count = self.folds = self.state_bytes = self.loads = self.constant_words = 0
        self.conflict = self.row_rank = -1
        self.first_with_passes, self.waited, self.cost, self.recomputed = limit, start, 0, 0

        while index < limit:
            node = &self.tape.nodes[index]
            if index > start and (node.opens_group or node[-1].closes_group):
                break
            if not self.fit(node):
                break
            for position in range(node.inputs + node.outputs):
                self.add(index, position)
            self.cost += (<Operation>node.operation).cost
            if is_row_node(self, node):
                self.first_with_passes = min(self.first_with_passes, index)
            if self.conflict >= 0:
                index = self.cheapest_cut(self.conflict + 1, index)
                break
            if index > start and (index - start == GROUP_NODES or self.is_oversized()):
                index = self.cheapest_cut((start + index + 1) // 2, index)
                break
            index += 1

        while index > start + 1 and self.tape.nodes[index - 1].is_assembly:
            index -= 1  # it belongs with its pieces
        self.end = index

    cdef bint fit(self, Node* node) noexcept:
        """Whether the node can run in the group's iteration space. Sets its box."""
        node.box = NO_BOX
        if node.rank == self.frame.rank and same_words(node.extents, self.frame.extents, node.rank):
            return not node.is_fold or self.fit_fold(node)
        return not node.is_fold and (node.outputs == 1 and self.fit_box(node) or self.fit_row(node))

    cdef bint fit_fold(self, Node* node) noexcept:
        # A fold's axes and the size of its elements decide the order of summation, which fusing must not change.
        cdef Node* first = self.first_fold
        if first == NULL:
            self.first_fold = node
            self.row_rank = rank_of_rows(node, self.compute_units)
        elif node.folded != first.folded or item_size(node.accesses[0].code) != item_size(first.accesses[0].code):
            return False
        self.folds += 1
        self.state_bytes += ((<Operation>node.operation).state_size + 7) & ~7
        return first == NULL or (self.folds <= GROUP_FOLDS and self.state_bytes <= GROUP_STATE_BYTES)

    cdef bint fit_row(self, Node* node) noexcept:
        if node.rank != self.row_rank or node.is_assembly:
            return False
        return same_words(node.extents, self.frame.extents, node.rank)

    cdef bint fit_box(self, Node* node) noexcept:
        cdef Access* out = &node.accesses[node.inputs]
        cdef Slot* slot
        cdef Box box
        cdef int number
        if self.frame.rank > BOX_DIMS or node.rank > self.frame.rank or (<Buffer>out.buffer).usage.group != self.stamp:
            return False
        number = (<Buffer>out.buffer).usage.first_slot
        while number >= 0:
            slot = &self.slots[number]
            if slot.last_write >= 0 and slot.steps and slot.access.code == out.code and self.locate(node, slot, &box):
                break
            number = slot.next
        else:
            return False

        for number in range(self.box_count):
            if memcmp(&self.boxes[number], &box, sizeof(Box)) == 0:
                node.box = number
                return True
        if self.box_count == GROUP_BOXES:
            return False
        node.box = self.box_count
        self.boxes[node.box] = box
        self.box_count += 1
        return True

    cdef bint locate(self, Node* node, Slot* whole, Box* box) noexcept:
        """Whether the node's output is a box of `whole`. Sets `frame_axes`, the group's axis for each of the node's."""
        cdef Access* out = &node.accesses[node.inputs]
        cdef int64_t distance = out.offset - whole.offset
        cdef int axis, matched = 0
        memset(box, 0, sizeof(Box))
        for axis in range(self.frame.rank):
            if distance < 0 or whole.steps[axis] <= 0:
                return False
            box.origin[axis] = distance // whole.steps[axis]
            distance %= whole.steps[axis]
            box.extents[axis] = 1
            if matched < node.rank and out.words[matched] == whole.steps[axis]:
                box.extents[axis] = node.extents[matched]
                self.frame_axes[matched] = axis
                matched += 1
            if box.origin[axis] + box.extents[axis] > self.frame.extents[axis]:
                return False
        return distance == 0 and matched == node.rank

    cdef void add(self, int index, int position) noexcept:
        """Give an access its slot. Raises `conflict` to the last earlier node that it must not share a kernel with."""
        cdef Node* node = &self.tape.nodes[index]
        cdef Access* access = &node.accesses[position]
        cdef bint writes = position >= node.inputs
        cdef int64_t offset = access.offset
        cdef int axis, rival, number = -1, head = -1
        cdef Slot* slot
        if access.source == CONSTANT:
            self.constant_words += (item_size(access.code) + 7) // 8
            return
        if node.box != NO_BOX:
            for axis in range(node.rank):
                offset -= self.boxes[node.box].origin[self.frame_axes[axis]] * access.words[axis]

        access.slot = -1
        if access.buffer and (<Buffer>access.buffer).usage.group == self.stamp:
            number = head = (<Buffer>access.buffer).usage.first_slot
        while number >= 0:
            slot = &self.slots[number]
            rival = slot.last_use if writes else slot.last_write
            if access.slot < 0 and self.is_same_view(slot, node, access, offset) and not (writes and slot.box >= 0):
                access.slot = number
                if slot.access.words == NULL:
                    self.wait_for(slot, index)
            elif rival > self.conflict and slot.first_use < index and overlap(slot.node, slot.access, node, access):
                self.conflict = min(rival, index - 1)
            number = slot.next

        if access.slot < 0:
            access.slot = self.slot_count
            self.slot_count += 1
            self.loads += not writes and access.buffer != NULL
            slot = &self.slots[access.slot]
            slot.node, slot.access, slot.offset, slot.steps, slot.box = node, access, offset, access.words, node.box
            slot.next, slot.first_use, slot.last_write = head, index, -1
            if node.box != NO_BOX:
                memset(slot.translated, 0, sizeof(slot.translated))
                for axis in range(node.rank):
                    slot.translated[self.frame_axes[axis]] = access.words[axis]
                slot.steps = slot.translated
            slot.is_row = access.words == NULL or is_row_node(self, node)
            if slot.is_row and self.row_rank >= 0:
                self.spread_over_rows(slot)
            if access.buffer:
                (<Buffer>access.buffer).usage.group = self.stamp
                (<Buffer>access.buffer).usage.first_slot = access.slot
        slot = &self.slots[access.slot]
        slot.last_use = index
        if writes:
            slot.last_write = index

    cdef void spread_over_rows(self, Slot* slot) noexcept:
        """Give a view with one element for each row its steps in the group's space."""
        cdef int64_t dense = item_size(slot.access.code)
        cdef int axis
        memset(slot.translated, 0, sizeof(slot.translated))
        for axis in reversed(range(self.row_rank)):
            slot.translated[axis] = slot.access.words[axis] if slot.access.words else dense
            dense *= self.frame.extents[axis]
        slot.steps = slot.translated

    cdef void wait_for(self, Slot* slot, int index) noexcept:
        """Let a node use the result of a fold, or raise `conflict` if one more pass would not pay."""
        self.first_with_passes = min(self.first_with_passes, index)
        if slot.first_use >= self.waited:
            self.waited = index
            self.recomputed += self.cost + PASS_COST
            if self.recomputed > RECOMPUTED_COST:
                self.conflict = max(self.conflict, slot.first_use)

    cdef bint is_same_view(self, Slot* slot, Node* node, Access* access, int64_t offset) noexcept:
        """Whether the access touches the slot's element at every point where its node runs."""
        cdef int axis, matched = 0
        if slot.steps == NULL or access.words == NULL or slot.access.code != access.code:
            return False
        if node.box == NO_BOX:
            for axis in range(node.rank, self.frame.rank):  # a row node's views do not move along the row
                if slot.steps[axis]:
                    return False
            return slot.box == NO_BOX and slot.offset == offset and same_words(slot.steps, access.words, node.rank)
        if slot.box != NO_BOX and slot.box != node.box:
            return False
        for axis in range(self.frame.rank):
            if matched < node.rank and self.frame_axes[matched] == axis:
                if slot.steps[axis] != access.words[matched]:
                    return False
                matched += 1
            else:  # the box is one element thick here
                offset -= self.boxes[node.box].origin[axis] * slot.steps[axis]
        return slot.offset == offset

    cdef bint is_oversized(self) noexcept:
        cdef int rank = max(self.frame.rank, 1)
        cdef int words = self.slot_count * (rank + 1) + 2 * rank * (self.box_count + 1) + self.constant_words
        return self.loads > GROUP_LOADS or words > ARGUMENT_WORDS

    cdef int cheapest_cut(self, int earliest, int latest) noexcept:
        """The latest end in the range that leaves the fewest bytes to be stored and loaded again.

        In a loop that is the end of its body, so the groups repeat and one kernel serves them all.
        """
        cdef int change[GROUP_NODES + 2]
        cdef int number, size, cut, best = latest, crossing = 0, least = -1
        cdef Slot* slot
        memset(change, 0, sizeof(change))
        for number in range(self.slot_count):
            slot = &self.slots[number]
            if slot.access.buffer == NULL or slot.next >= 0 or is_broadcast(slot):
                continue
            size = item_size(slot.access.code)
            if slot.last_write == slot.first_use and not is_live(slot.access.buffer):
                size *= 2  # without the cut it would never be in memory
            change[slot.first_use + 1 - self.start] += size
            change[min((<Buffer>slot.access.buffer).usage.last_use, latest) + 1 - self.start] -= size
        for cut in range(self.start + 1, latest + 1):
            crossing += change[cut - self.start]
            if cut >= earliest and (least < 0 or crossing <= least):
                best, least = cut, crossing
        return best


cdef inline bint same_words(const int64_t* a, const int64_t* b, int count) noexcept:
    cdef int index
    for index in range(count):
        if a[index] != b[index]:
            return False
    return True


cdef int rank_of_rows(Node* fold, int compute_units) noexcept:
    """How many axes a fold keeps, if it runs along the others, which are the last, within one block. Or else -1."""
    cdef int64_t outer = 1, length = 1
    cdef int axis, kept = 0
    if compute_units == 0 or fold.folded == 0 or fold.rank > BOX_DIMS:
        return -1
    for axis in range(fold.rank):
        if fold.folded >> axis & 1:
            length *= fold.extents[axis]
        elif axis > kept:
            return -1
        else:
            outer *= fold.extents[axis]
            kept += 1
    if length == 0 or plan_fold(outer, length, 1, item_size(fold.accesses[0].code), compute_units).splits > 1:
        return -1
    return kept


cdef bint is_broadcast(Slot* slot) noexcept:
    cdef int axis
    if slot.is_row:
        return True
    for axis in range(slot.node.rank):
        if slot.access.words[axis] == 0:
            return True
    return False


cdef bint overlap(Node* first_node, Access* first, Node* second_node, Access* second) noexcept:
    cdef Region a = region_of(first_node, first), b = region_of(second_node, second)
    return first.words == NULL or second.words == NULL or may_overlap(&a, &b)


cdef inline Region region_of(Node* node, Access* access) noexcept:
    return Region(access.offset, item_size(access.code), node.rank, node.extents, access.words)
