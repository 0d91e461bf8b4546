"""The record of a window: operations in program order, and the buffers that they keep alive."""

cimport cython
from cpython.ref cimport Py_XDECREF
from libc.string cimport memmove


@cython.final
@cython.no_gc
cdef class Tape:
    """Fixed storage for nodes. It is never destroyed while it holds any, because its window is then waiting."""

    cdef void prune(self) noexcept:
        """Drop the nodes whose results nobody can see, and note where each buffer is last used."""
        cdef Node* node
        cdef PyObject* buffer
        cdef int index, position, kept = self.first
        cdef bint needed[TAPE_NODES]
        for index in reversed(range(self.first, self.count)):
            node = &self.nodes[index]
            needed[index] = False
            for position in range(node.inputs, node.inputs + node.outputs):
                buffer = node.accesses[position].buffer
                needed[index] |= is_live(buffer) or (<Buffer>buffer).usage.needed
            for position in range(node.inputs if needed[index] else 0):
                buffer = node.accesses[position].buffer
                if buffer:
                    (<Buffer>buffer).usage.needed = True

        for index in range(self.first, self.count):
            node = &self.nodes[index]
            if not needed[index]:
                release(node)
                continue
            for position in range(node.inputs + node.outputs):
                buffer = node.accesses[position].buffer
                if buffer:
                    (<Buffer>buffer).usage.needed = False
                    (<Buffer>buffer).usage.last_use = kept
            if kept != index:
                self.nodes[kept] = node[0]
            kept += 1
        self.count = kept

    cdef void retire(self, int end) noexcept:
        """Forget the nodes before `end`. Memory that only they kept alive goes back to the pool."""
        while self.first < end:
            self.first += 1
            release(&self.nodes[self.first - 1])

    cdef void rewind(self) noexcept:
        """Move the nodes that remain to the front."""
        cdef Node* node
        cdef int index, position
        cdef Py_ssize_t accesses = self.access_count, words = self.word_count
        if self.first < self.count:
            accesses = self.nodes[self.first].accesses - self.accesses
            words = self.nodes[self.first].extents - self.words
        for index in range(self.first, self.count):
            node = &self.nodes[index]
            for position in range(node.inputs + node.outputs):
                if node.accesses[position].words:
                    node.accesses[position].words -= words
            node.accesses -= accesses
            node.extents -= words
        self.count -= self.first
        self.access_count -= accesses
        self.word_count -= words
        if self.count:
            memmove(self.nodes, self.nodes + self.first, self.count * sizeof(Node))
            memmove(self.accesses, self.accesses + accesses, self.access_count * sizeof(Access))
            memmove(self.words, self.words + words, self.word_count * sizeof(int64_t))
        self.first = 0

    cdef size_t dead_bytes(self) noexcept:
        """How much memory would go back to the pool if the record were launched."""
        cdef size_t total = 0
        cdef PyObject* buffer
        cdef int index, position
        for index in range(self.first, self.count):
            for position in range(self.nodes[index].inputs + self.nodes[index].outputs):
                buffer = self.nodes[index].accesses[position].buffer
                if buffer and (<Buffer>buffer).pointer and not is_live(buffer):
                    total += (<Buffer>buffer).nbytes // (<Buffer>buffer).usage.uses
        return total


cdef void release(Node* node) noexcept:
    cdef PyObject* buffer
    cdef int position
    for position in range(node.inputs + node.outputs):
        buffer = node.accesses[position].buffer
        if buffer:
            (<Buffer>buffer).usage.uses -= 1
            if (<Buffer>buffer).usage.uses == 0:
                (<Buffer>buffer).pending = None
            Py_XDECREF(buffer)
    Py_XDECREF(node.line)
