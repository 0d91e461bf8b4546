"""Lowers a group to straight-line code over numbered values, on an iteration space with as few axes as possible."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memcpy

from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.window.grouping cimport NO_BOX, Slot
from rocarray._core.window.operation cimport Operation, definition_of
from rocarray._core.window.tape cimport CONSTANT, outlives

from rocarray._core.codegen import description
from rocarray._core.codegen.types import TYPE_CHARS


@cython.final
cdef class Program:
    """Scratch space of a window, filled again for each group."""

    def __cinit__(self, Group group):
        self.group = group

    cdef void lower(self) noexcept:
        """Write the code. A value goes to memory only if its buffer outlives the group."""
        cdef Group group = self.group
        cdef int index, operand
        self.code_count = self.value_count = self.operand_count = self.constant_count = 0
        self.fold_count = self.box_count = self.cost = self.is_staged = self.unfused_bytes = self.folded_axes = 0
        self.has_passes = group.first_with_passes < group.end
        for index in range(group.slot_count):
            self.slot_values[index] = self.slot_operands[index] = -1
            self.slot_written[index] = False
        for index in range(group.start, group.end):
            self.lower_node(&group.tape.nodes[index])
        for index in range(group.slot_count):
            if self.slot_written[index] and outlives(group.slots[index].access.buffer, group.end):
                operand = self.operand_of(index)
                self.operands[operand].stored = True
                emit(self, STORE_ROW if spans_rows(group, &group.slots[index]) else STORE, operand)
                append(self, self.slot_values[index])
        self.measure()

    cdef void lower_node(self, Node* node) noexcept:
        cdef int values[MAX_OPERANDS]
        cdef int position, value, first_result
        cdef Access* out = &node.accesses[node.inputs]
        for position in range(node.inputs):
            values[position] = self.read(&node.accesses[position])
        emit(self, FOLD if node.is_fold else APPLY, (<Operation>node.operation).number)
        for position in range(node.inputs):
            append(self, values[position])
        self.cost += (<Operation>node.operation).cost
        self.is_staged |= (<Operation>node.operation).has_routine
        self.box_count = max(self.box_count, node.box + 1)

        if node.is_fold:
            self.lower_fold(node)
            return

        first_result = self.value_count
        self.value_count += node.outputs
        for position in range(node.outputs):
            value = first_result + position
            if out[position].code != (<Operation>node.operation).codes[node.inputs + position]:
                emit(self, CAST, out[position].code)
                append(self, value)
                value = define(self)
            if node.box != NO_BOX:
                emit(self, SELECT, node.box)
                append(self, value)
                append(self, self.slot_values[out.slot])
                value = define(self)
            self.slot_values[out[position].slot] = value
            self.slot_written[out[position].slot] = True
            self.unfused_bytes += view_bytes(node, &out[position])

    cdef void lower_fold(self, Node* node) noexcept:
        cdef Access* out = &node.accesses[node.inputs]
        self.folds[self.fold_count] = FoldOutput(
            out.buffer, out.offset, 0, node.divisor, item_size(out.code), (<Operation>node.operation).state_size
        )
        if self.has_passes:
            emit(self, TOTAL, self.fold_count)
            self.slot_values[out.slot] = define(self)
            self.slot_written[out.slot] = True
        self.fold_count += 1
        self.folded_axes = node.folded
        self.folded_item_size = item_size(node.accesses[0].code)

    cdef int read(self, Access* access) noexcept:
        """The value of an input, loaded if the group does not have it yet."""
        cdef int operand, word
        if access.source == CONSTANT:
            for word in range((item_size(access.code) + 7) // 8):
                self.constants[self.constant_count] = access.words[word]
                self.constant_count += 1
            emit(self, LITERAL, access.code)
            return define(self)
        if self.slot_values[access.slot] < 0:
            operand = self.operand_of(access.slot)
            self.operands[operand].loaded = True
            emit(self, LOAD, operand)
            self.slot_values[access.slot] = define(self)
        self.unfused_bytes += view_bytes(self.group.slots[access.slot].node, self.group.slots[access.slot].access)
        return self.slot_values[access.slot]

    cdef int operand_of(self, int number) noexcept:
        cdef Slot* slot = &self.group.slots[number]
        cdef PyObject* buffer = slot.access.buffer
        cdef Operand* operand
        if self.slot_operands[number] < 0:
            self.slot_operands[number] = self.operand_count
            operand = &self.operands[self.operand_count]
            self.operand_count += 1
            operand.buffer, operand.offset, operand.frame_steps = buffer, slot.offset, slot.steps
            operand.code, operand.box = slot.access.code, slot.box
            operand.loaded = operand.stored = False
            operand.step_set = 0
            operand.is_only_view = buffer != NULL and slot.next < 0 and (<Buffer>buffer).usage.first_slot == number
            operand.is_spent = operand.is_only_view and not outlives(buffer, self.group.end)
        return self.slot_operands[number]

    cdef void measure(self) noexcept:
        cdef Node* frame = self.group.frame
        cdef int axis
        self.outer = self.folded = self.inner = 1
        for axis in range(frame.rank):
            if self.folded_axes >> axis & 1:
                self.folded *= frame.extents[axis]
            elif self.fold_count and self.folded_axes >> axis == 0:
                self.inner *= frame.extents[axis]
            else:
                self.outer *= frame.extents[axis]
        self.points = self.outer * self.folded * self.inner

    cdef void collapse(self, bint folded_last, int least_rank) noexcept:
        """Order the axes and merge neighbours that every operand steps through evenly.

        The order is outer, folded, inner, or with `folded_last` all kept axes and then, apart, the folded ones.
        Merging never changes the flat position of a point, and a fold's order of summation depends on that alone.
        """
        cdef Node* frame = self.group.frame
        cdef int order[MAX_DIMS]
        cdef int fastest[MAX_DIMS]  # the fastest frame axis in each collapsed one
        cdef int slowest[MAX_DIMS]
        cdef int axis, section, index, box, padding, count = 0, rank = 0, kept_rank = 0
        cdef bint is_folded
        cdef int64_t scale
        cdef Operand* operand
        for section in range(3 if self.folded_axes else 1):
            for axis in range(frame.rank):
                if section == section_of(axis, self.folded_axes, folded_last):
                    order[count] = axis
                    count += 1
        for index in range(count):
            axis = order[index]
            is_folded = folded_last and self.folded_axes >> axis & 1
            if rank and not (is_folded and rank == kept_rank) and self.merges(fastest[rank - 1], axis):
                self.extents[rank - 1] *= frame.extents[axis]
            else:
                self.extents[rank] = frame.extents[axis]
                slowest[rank] = axis
                rank += 1
                kept_rank += not is_folded
            fastest[rank - 1] = axis

        padding = max(least_rank - rank, 0)
        for axis in reversed(range(rank + padding if padding else 0)):
            self.extents[axis] = self.extents[axis - padding] if axis >= padding else 1
        self.rank, self.kept_rank = rank + padding, kept_rank
        for index in range(self.operand_count):
            operand = &self.operands[index]
            operand.steps = self.steps + index * (rank + padding)
            for axis in range(rank + padding):
                operand.steps[axis] = operand.frame_steps[fastest[axis - padding]] if axis >= padding else 0
        for box in range(self.box_count):
            self.bounded[box] = 0
            for axis in range(padding):
                self.ranges[box][axis] = Range(0, 1)
            for axis in range(padding, rank + padding):
                index = slowest[axis - padding]
                scale = self.extents[axis] // frame.extents[index]
                self.ranges[box][axis] = Range(
                    self.group.boxes[box].origin[index] * scale, self.group.boxes[box].extents[index] * scale
                )
                self.bounded[box] |= (self.ranges[box][axis].extent != self.extents[axis]) << axis

    cdef bint merges(self, int slow, int fast) noexcept:
        cdef int64_t extent = self.group.frame.extents[fast]
        cdef int index
        for index in range(self.operand_count):
            if self.operands[index].frame_steps[slow] != self.operands[index].frame_steps[fast] * extent:
                return False
        for index in range(self.box_count):
            if self.group.boxes[index].extents[fast] != extent:
                return False
        return True

    cdef int64_t moved_bytes(self) noexcept:
        """The least memory traffic of the kernel: shifted views of one buffer are fetched once."""
        cdef Slot* slot
        cdef int64_t total = 0, loaded
        cdef int number, index, operand
        for index in range(0 if self.has_passes else self.fold_count):
            total += self.outer * self.inner * self.folds[index].item_size
        for number in range(self.group.slot_count):
            slot = &self.group.slots[number]
            if slot.access.buffer == NULL or (<Buffer>slot.access.buffer).usage.first_slot != number:
                continue
            index, loaded = number, 0
            while index >= 0:
                slot, operand = &self.group.slots[index], self.slot_operands[index]
                if operand >= 0:
                    loaded += self.operands[operand].loaded * view_bytes(slot.node, slot.access)
                    total += self.operands[operand].stored * view_bytes(slot.node, slot.access)
                index = slot.next
            total += min(loaded, <int64_t>(<Buffer>slot.access.buffer).nbytes)
        return total

    cdef bytes key(self):
        """All that `describe` depends on, as bytes."""
        cdef int* end = self.code + self.code_count
        cdef Operand* operand
        cdef int index
        for index in range(self.operand_count):
            operand = &self.operands[index]
            end[0] = operand.code | (operand.buffer == NULL) << 7 | operand.stepping << 8 | (operand.box + 1) << 12
            end[0] |= operand.step_set << 20
            end += 1
        memcpy(end, self.bounded, self.box_count * sizeof(int))
        end += self.box_count
        memcpy(end, &self.loops, sizeof(Loops))
        end += sizeof(Loops) // sizeof(int)
        end[0] = self.code_count
        return PyBytes_FromStringAndSize(<char*>self.code, (end + 1 - self.code) * sizeof(int))

    cdef object describe(self):
        """The kernel, for the code generator."""
        cdef Operand* operand
        cdef int index
        operands, steps = [], []
        for index in range(self.operand_count):
            operand = &self.operands[index]
            operands.append(description.Operand(
                TYPE_CHARS[operand.code], operand.buffer == NULL, description.Stepping(operand.stepping),
                operand.step_set, None if operand.box == NO_BOX else operand.box,
            ))
        code = iter([self.code[index] for index in range(self.code_count)])
        for opcode in code:
            subject = next(code)
            if opcode == LOAD:
                steps.append(description.Load(subject))
            elif opcode == LITERAL:
                steps.append(description.Literal(TYPE_CHARS[subject]))
            elif opcode == CAST:
                steps.append(description.Cast(TYPE_CHARS[subject], next(code)))
            elif opcode == SELECT:
                steps.append(description.Select(subject, next(code), next(code)))
            elif opcode == TOTAL:
                steps.append(description.Total(subject))
            elif opcode in (STORE, STORE_ROW):
                steps.append(description.Store(subject, next(code), opcode == STORE_ROW))
            else:
                definition = definition_of(subject)
                inputs = tuple([next(code) for _ in definition.inputs])
                steps.append((description.Apply if opcode == APPLY else description.Lift)(definition, inputs))
        loops = dict(self.loops)
        loops["skeleton"] = description.Skeleton(self.loops.skeleton)
        return description.Description(
            tuple(operands), tuple(steps), tuple([self.bounded[index] for index in range(self.box_count)]), **loops
        )


cdef inline void append(Program program, int word) noexcept:
    program.code[program.code_count] = word
    program.code_count += 1


cdef inline void emit(Program program, Opcode opcode, int subject) noexcept:
    append(program, opcode)
    append(program, subject)


cdef inline int define(Program program) noexcept:
    program.value_count += 1
    return program.value_count - 1


cdef inline bint spans_rows(Group group, Slot* slot) noexcept:
    """Whether a written view has one element for each row. No other output has a step of 0."""
    return group.row_rank >= 0 and slot.steps[group.frame.rank - 1] == 0


cdef inline int section_of(int axis, uint64_t folded_axes, bint folded_last) noexcept:
    if folded_axes >> axis & 1:
        return 1
    return 2 if folded_axes and not folded_last and folded_axes >> axis == 0 else 0


cdef inline int64_t view_bytes(Node* node, Access* access) noexcept:
    cdef int64_t total = item_size(access.code) if access.buffer else 0
    cdef int axis
    for axis in range(node.rank):
        if access.words[axis] if access.words else not node.folded >> axis & 1:
            total *= node.extents[axis]
    return total
