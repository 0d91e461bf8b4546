"""The driver's side of a stream, which outlives the Stream until the device has finished with it.

Destructors may not block, so one that holds something a stream may still use hands it to `Queue.keep`. Events are
recorded and polled later, by `collect`, which runs when a pool needs more memory and when the user synchronizes.
"""

cimport cython

# Releasing a graph frees its buffers and its stream, and those may be handed to a queue in turn.
cdef int COLLECTION_PASSES = 3


@cython.final
@cython.no_gc
cdef class Mark:
    # Objects to be released once the device has reached an event.
    cdef Device device
    cdef void* event
    cdef list owners

    def __dealloc__(self):
        if self.event != NULL:
            self.device.return_event(self.event, False)


cdef Mark mark_end(Queue queue):
    cdef Mark mark = Mark.__new__(Mark)
    mark.device = queue.device
    mark.event = queue.device.take_event(False)
    queue.device.driver.record_event(queue.device.index, mark.event, queue.handle)
    return mark


@cython.no_gc
cdef class Queue:
    def __dealloc__(self):
        # Only `collect` lets go of a queue, after it has finished, so this does not block.
        if self.handle != NULL:
            self.device.driver.destroy_stream(self.device.index, self.handle)

    cdef int keep(self, object owner) except -1:
        if not self.device.is_host and self.arena != NULL:  # the host's work is over when its launch returns
            self.unmarked.append(owner)
            self.device.keeping.add(self)
        return 0

    cdef int follow(self, Queue other) except -1:
        cdef Mark mark
        if other is not self and other.arena != NULL and not self.device.is_host:
            mark = mark_end(other)
            self.device.driver.wait_event(self.device.index, self.handle, mark.event)
        return 0

    cdef int release_passed(self, bint wait) except -1:
        # Driver calls let other threads run, which may keep more objects or collect this queue as well.
        cdef Device device = self.device
        cdef Mark mark
        cdef list owners
        if self.unmarked:
            owners, self.unmarked = self.unmarked, []
            try:
                mark = mark_end(self)
            except BaseException:
                self.unmarked += owners
                raise
            mark.owners, owners = owners, None
            self.marks.append(mark)
            device.keeping.add(self)
        while self.marks:
            mark = self.marks[0]
            if wait:
                device.driver.synchronize_event(device.index, mark.event)
            elif not device.driver.event_done(device.index, mark.event):
                break
            if self.marks and self.marks[0] is mark:
                del self.marks[0]
        return 0

    cdef int drop(self) except -1:
        self.dropped = True
        self.device.keeping.add(self)
        return 0


cdef Queue new_queue(Device device, void* handle, Arena* arena):
    cdef Queue queue = Queue.__new__(Queue)
    queue.device = device
    queue.handle = handle
    queue.arena = arena
    queue.unmarked = []
    queue.marks = []
    device.queues.add(queue)
    return queue


cdef bint retire(Queue queue, bint wait) except -1:
    cdef Device device = queue.device
    if wait:
        device.driver.synchronize_stream(device.index, queue.handle)
    elif not device.driver.stream_done(device.index, queue.handle):
        return False
    if queue.arena != NULL and queue.arena != device.pool.shared:
        device.pool.blocks.merge_arena(device.pool.shared if device.is_host else device.pool.orphans, queue.arena)
    queue.arena = NULL
    device.queues.discard(queue)
    return True


cdef int collect(Device device, bint wait) except -1:
    cdef Queue queue
    if device.captures:  # some runtimes abandon a capture when other streams are queried
        return 0
    for _ in range(COLLECTION_PASSES if wait else 1):
        if not device.keeping:
            break
        for queue in list(device.keeping):
            queue.release_passed(wait)
            if queue.dropped and not retire(queue, wait):
                continue
            if not queue.unmarked and not queue.marks and (not queue.dropped or queue.arena == NULL):
                device.keeping.discard(queue)
    return 0
