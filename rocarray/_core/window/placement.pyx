"""Gives a kernel's operands their memory, just before the launch.

A new output takes over the memory of an input that dies with the kernel and lies the same way, since each point is
read before it is written. So `x, y = x + 1, y + 1` needs no more memory fused than it does in steps.
"""

from libc.stdint cimport int64_t
from libc.string cimport memcmp

from rocarray._core.runtime.buffer cimport new_buffer
from rocarray._core.window.grouping cimport GROUP_SLOTS, NO_BOX
from rocarray._core.window.program cimport Operand


cdef Buffer place(Program program, Stream stream, size_t scratch_bytes):
    cdef Operand* donors[GROUP_SLOTS]
    cdef Operand* operand
    cdef Buffer scratch = None
    cdef int index
    if scratch_bytes:
        scratch = new_buffer(stream.device, scratch_bytes)
        scratch.allocate(stream)
        scratch.order(stream, True)
    for index in range(0 if program.has_passes else program.fold_count):
        prepare(<Buffer>program.folds[index].buffer, stream, True)
        program.folds[index].address = address_of(<Buffer>program.folds[index].buffer, program.folds[index].offset)

    # Everything that can fail comes before the first donor loses its memory.
    for index in range(program.operand_count):
        operand = &program.operands[index]
        donors[index] = find_donor(program, operand, stream) if operand.stored else NULL
        if operand.buffer == NULL:
            operand.address = operand.offset
        elif donors[index] == NULL:
            prepare(<Buffer>operand.buffer, stream, operand.stored)
            operand.address = address_of(<Buffer>operand.buffer, operand.offset)
    for index in range(program.operand_count):
        operand = &program.operands[index]
        if donors[index]:
            (<Buffer>operand.buffer).inherit(<Buffer>donors[index].buffer, stream)
            prepare(<Buffer>operand.buffer, stream, True)
            operand.address = address_of(<Buffer>operand.buffer, operand.offset)
    return scratch


cdef void unplace(Program program) noexcept:
    cdef Buffer donor, heir
    cdef int spent, stored
    for spent in range(program.operand_count):
        for stored in range(program.operand_count):
            if program.operands[spent].buffer and program.operands[stored].buffer and program.operands[stored].stored:
                donor, heir = <Buffer>program.operands[spent].buffer, <Buffer>program.operands[stored].buffer
                if donor.block == NULL and not donor.escaped and heir.block != NULL and donor.pointer == heir.pointer:
                    donor.block = heir.block
                    heir.block = NULL
                    heir.pointer = NULL
                    heir.stream = None


cdef inline int64_t address_of(Buffer buffer, int64_t offset) noexcept:
    return <int64_t>buffer.pointer + offset


cdef inline int prepare(Buffer buffer, Stream stream, bint write) except -1:
    if buffer.pointer == NULL:
        buffer.allocate(stream)
    if buffer.stream is not stream or buffer.readers is not None:
        buffer.order(stream, write)
    return 0


cdef Operand* find_donor(Program program, Operand* heir, Stream stream) noexcept:
    cdef Operand* donor
    cdef int index
    if (<Buffer>heir.buffer).pointer or heir.loaded or not heir.is_only_view or stream.capture is not None:
        return NULL
    for index in range(program.operand_count):
        donor = &program.operands[index]
        if (
            donor.is_spent
            and donor.box == NO_BOX
            and (<Buffer>donor.buffer).stream is stream
            and (<Buffer>donor.buffer).readers is None
            and (<Buffer>donor.buffer).nbytes == (<Buffer>heir.buffer).nbytes
            and donor.offset == heir.offset
            and donor.code == heir.code  # a compiler may take accesses of different types to be apart
            and memcmp(donor.steps, heir.steps, program.rank * sizeof(int64_t)) == 0
        ):
            donor.is_spent = False
            return donor
    return NULL
