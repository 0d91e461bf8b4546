"""The work recorded on one stream: cut into groups and launched when something needs it, or when it grows long."""

cimport cython
from fastrlock.rlock cimport lock_fastrlock, unlock_fastrlock

from rocarray._core.runtime cimport trace
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.device cimport Device
from rocarray._core.window cimport gpu_launch, host_launch
from rocarray._core.window.grouping cimport GROUP_NODES
from rocarray._core.window.operation cimport Operation
from rocarray._core.window.policy cimport Kernel, find_kernel, foresee, load_kernels
from rocarray._core.window.tape cimport Node, has_room

import copy

from rocarray._core.drivers.interruptions import is_interruption

cdef enum:
    KERNELS_AHEAD = 32


@cython.final
cdef class Window(Deferred):
    """A tape, with the scratch space for planning it. The lock guards all of it."""

    def __cinit__(self):
        self.tape = Tape()
        self.group = Group(self.tape)
        self.program = Program(self.group)

    cdef int flush(self, str cause) except -1:
        lock_fastrlock(self.lock, -1, True)
        try:
            if self.tape.count and not (self.launching and cause == "memory"):
                self.launch(cause, False)
        finally:
            unlock_fastrlock(self.lock)
        return 0

    cdef int refuse_reentry(self) except -1:
        if self.launching:
            raise RuntimeError(
                "rocarray was called from a finalizer or a signal handler while it was launching work on this stream"
            )
        return 0

    cdef int launch(self, str cause, bint partly) except -1:
        cdef Tape tape = self.tape
        cdef bint is_full = not has_room(tape, 1)
        cdef int end
        self.refuse_reentry()
        self.launching = True
        self.group.compute_units = 0 if self.stream.device.is_host else self.stream.device.compute_units
        try:
            tape.prune()
            end = tape.count
            if partly:
                end = max(end - 2 * GROUP_NODES, end - end // 2 if is_full else 0)
            if trace.tracing():
                trace.note_flush(cause, end)
            while tape.first < end:
                self.run_group()
        finally:  # after an interruption, what has not been launched stays on the tape
            tape.rewind()
            self.launching = False
            failure, self.failure = self.failure, None
            if tape.count == 0:
                self.stream = None
                self.set_waiting(False)
        if failure is not None:
            raise copy.copy(failure)
        return 0

    cdef int run_group(self) except -1:
        """Launch the next group as one kernel if that is possible and pays, or else node by node."""
        cdef int end
        self.group.gather(self.tape.first, self.tape.count)
        end = self.group.end
        if end - self.group.start > 1 and not has_failed_input(self.group):
            try:
                if self.run(False):
                    return 0
            except Exception as error:
                if self.tape.first == end or is_interruption(error):
                    raise
                # The node that is at fault will fail again on its own, and take only its dependents with it.
        while self.tape.first < end:
            self.run_alone(end)
        return 0

    cdef int run_alone(self, int group_end) except -1:
        cdef int index = self.tape.first
        cdef Node* node = &self.tape.nodes[index]
        failure = inherited_failure(node)
        if failure is None and not node.is_assembly:
            try:
                self.group.gather(index, index + 1)
                while not self.run(False):
                    self.load_ahead(group_end)
                    self.group.gather(index, index + 1)
            except Exception as error:
                if self.tape.first > index or is_interruption(error):
                    raise
                if isinstance(error, MemoryError) and self.run_to_save_memory(group_end):
                    return 0
                failure = as_failure(error, node)
        if failure is not None:
            self.drop(node, failure)
        self.tape.retire(index + 1)
        return 0

    cdef bint run_to_save_memory(self, int group_end) except -1:
        """Compile the rest of a group although it may not pay in time: one kernel needs no room for temporaries."""
        cdef int index = self.tape.first
        self.group.gather(index, group_end)
        try:
            return self.group.end > index + 1 and not has_failed_input(self.group) and self.run(True)
        except Exception as error:
            if self.tape.first > index or is_interruption(error):
                raise
            return False

    cdef int drop(self, Node* node, object failure) except -1:
        cdef int position
        for position in range(node.inputs, node.inputs + node.outputs):
            (<Buffer>node.accesses[position].buffer).failure = failure
        if self.failure is None:
            self.failure = failure
        return 0

    cdef int load_ahead(self, int group_end) except -1:
        """Load the kernel of the next node, and meanwhile others that the record will need: compiles can overlap."""
        cdef Device device = self.stream.device
        cdef bint repeats = self.stream.capture is not None
        cdef int index = self.tape.first
        cdef dict wanted = {}
        while index < self.tape.count and len(wanted) < KERNELS_AHEAD:
            self.group.gather(index, index + 1 if index < group_end else self.tape.count)
            group_end = max(group_end, self.group.end)
            self.lower()
            if self.group.end == index + 1 and self.tape.nodes[index].is_assembly:
                index += 1
            elif foresee(device, self.program, repeats, wanted):
                index = self.group.end
        return load_kernels(device, wanted)

    cdef void lower(self) noexcept:
        self.program.lower()
        if self.stream.device.is_host:
            host_launch.choose_loops(self.program)
        else:
            gpu_launch.choose_loops(self.program, self.stream.device)

    cdef bint run(self, bint insist) except -1:
        """Launch the gathered group and retire it. Returns False, with nothing done, if it has no kernel."""
        cdef Program program = self.program
        cdef Stream stream = self.stream
        cdef Kernel kernel
        cdef int index
        self.lower()
        kernel = find_kernel(stream.device, program, insist or stream.capture is not None)
        if kernel is None:
            return False

        token = None
        if trace.tracing():
            row = report(program)
            token = trace.begin_kernel(stream)
        if stream.device.is_host:
            host_launch.launch(program, kernel, stream)
        elif (unfinished := gpu_launch.launch(program, kernel, stream)) is not None:
            error, only_folds = unfinished
            for index in range(self.group.start, self.group.end):
                if self.tape.nodes[index].is_fold or program.has_passes or not only_folds:
                    self.drop(&self.tape.nodes[index], as_failure(error, &self.tape.nodes[index]))
        self.tape.retire(self.group.end)
        if token is not None:
            trace.end_kernel(token, row[0], row[1], row[2], row[3])
        return True


cdef object as_failure(object error, Node* node):
    failure = copy.copy(error)  # without the traceback, which would keep the caller's arrays for ever
    note = f"The operation '{name_of(node)}' was dropped, along with all that needs its result."
    failure.__notes__ = [*getattr(error, "__notes__", ()), note]
    return failure


cdef inline object inherited_failure(Node* node):
    cdef int position
    for position in range(node.inputs + node.outputs):
        if node.accesses[position].buffer and (<Buffer>node.accesses[position].buffer).failure is not None:
            return (<Buffer>node.accesses[position].buffer).failure
    return None


cdef bint has_failed_input(Group group) except -1:
    cdef int index
    for index in range(group.start, group.end):
        if inherited_failure(&group.tape.nodes[index]) is not None:
            return True
    return False


cdef str name_of(Node* node):
    return (<Operation>node.operation).definition.name.lstrip("_")


cdef tuple report(Program program):
    """The kernel's name, operations, source lines and bytes, for the profiler."""
    cdef Node* node
    names, lines = [], []
    for index in range(program.group.start, program.group.end):
        node = &program.group.tape.nodes[index]
        if not node.is_assembly:
            names.append(name_of(node))
            lines.append(<object>node.line if node.line else None)
    return names[0] if len(names) == 1 else "fused", names, lines, program.moved_bytes()
