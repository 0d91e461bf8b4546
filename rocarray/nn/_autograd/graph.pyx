"""The record of differentiable operations, and the pass that runs it backward.

A node refers to its parents and to plain arrays, never to a tensor, so the record holds no reference cycle.
"""

cimport cython
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from rocarray._core.dtypes cimport dtype_of, is_complex, promote
from rocarray._core.layout cimport as_tuple
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.subclassing cimport is_plain, plain

import threading

cdef object threads = threading.local()
cdef uint64_t nodes_made = 0


@cython.final
cdef class Modes:
    """Whether one thread records gradients, and what autocast does there."""

    def __cinit__(self):
        self.recording = True
        self.narrow_on_gpus = self.narrow_on_cpu = -1


cpdef Modes modes():
    """Return the calling thread's settings."""
    try:
        return <Modes>threads.modes
    except AttributeError:
        threads.modes = Modes()
        return <Modes>threads.modes


@cython.final
cdef class Saved:
    """Values for a backward pass, with the count of the writes to their memory so far."""

    cpdef tuple unpack(self, str name):
        """Return the values, or raise if an operation has written to one since it was saved."""
        if count_writes(self.items) != self.writes:
            raise RuntimeError(
                f"backward: a value that {name} saved for its derivative has since been changed in place, itself or "
                "through a view of its memory. Change a copy instead. A raw kernel counts as writing to each pointer "
                "that is not const."
            )
        return self.items


cdef size_t count_writes(tuple items) noexcept:
    cdef size_t writes = 0  # each count only grows, so their sum stands for all of them
    for item in items:
        if isinstance(item, Strided):
            writes += (<Strided>item).buffer.writes
    return writes


cpdef object save(tuple items):
    """Return what a node keeps in place of `items`, which is a Saved if there is an array among them."""
    for item in items:
        if isinstance(item, Strided):
            break
    else:
        return items
    cdef Saved saved = Saved.__new__(Saved)
    saved.items = tuple([alias(<Strided>item) if isinstance(item, Strided) else item for item in items])
    saved.writes = count_writes(saved.items)
    stash = modes().stash
    return saved if stash is None else stash.trade(saved)


@cython.final
cdef class Inputs:
    """The memory that a call reads, for as long as some array has it."""

    cdef set buffers
    cdef Py_ssize_t added  # since the last sweep
    cdef size_t writes

    def __cinit__(self):
        self.buffers = set()

    def add(self, items):
        """Include the plain arrays among the items."""
        self.buffers.update([(<Strided>item).buffer for item in items if isinstance(item, Strided)])
        self.added += 1
        if 8 * self.added > len(self.buffers):  # until a sweep, the call's temporaries are not freed
            self.sweep()

    def merge(self, Inputs other not None):
        """Include what a call within this one has read."""
        self.buffers |= other.buffers

    cdef int sweep(self) except -1:
        self.buffers, self.added = {buffer for buffer in self.buffers if (<Buffer>buffer).arrays}, 0
        return 0

    def close(self, results=()):
        """Leave out the memory of the call's plain results, and take the rest as it is now."""
        self.buffers -= {(<Strided?>result).buffer for result in results}
        self.sweep()
        self.writes = self.count_writes()

    cdef size_t count_writes(self) noexcept:
        cdef size_t writes = 0
        for buffer in self.buffers:
            writes += (<Buffer>buffer).writes
        return writes

    def have_changed(self):
        """Return whether any has been written to since `close`."""
        return self.count_writes() != self.writes


@cython.trashcan(True)
cdef class Node:
    """One recorded operation, as `Tensor.grad_fn` shows it."""

    def __repr__(self):
        return f"<{self.name}>"

    cdef int link(self, str name, tuple parents, Strided output) except -1:
        global nodes_made
        nodes_made += 1
        self.name, self.parents, self.sequence, self.saved = name, parents, nodes_made, ()
        if output is not None:
            self.shape, self.code = as_tuple(output.extents, output.rank), output.code
            self.device = output.buffer.device
        return 0

    cdef tuple unpack(self):
        if type(self.saved) is tuple:
            return <tuple>self.saved
        if self.saved is None:
            raise RuntimeError(
                f"backward: an earlier backward pass has freed the values that {self.name} saved. Give that pass "
                "retain_graph=True, or compute the result again."
            )
        return (<Saved>self.saved).unpack(self.name) if type(self.saved) is Saved else self.saved.unpack(self.name)

    cdef object run(self, object gradient):
        cdef tuple saved = self.unpack()
        cdef list gradients = [None] * len(self.parents)
        cdef Py_ssize_t position
        for position in range(len(self.parents)):
            if self.parents[position] is None:
                continue
            if self.picks is None:
                gradients[position] = self.pullbacks[position](gradient, *saved)
            else:
                picked = [saved[place] for place in <tuple>self.picks[position]]
                gradients[position] = self.pullbacks[position](gradient, *picked)
        return gradients


@cython.final
cdef class Task:
    # A node's part in one pass. Passes on other threads, and nested ones, may share the node.
    cdef Node node
    cdef object gradient
    cdef Py_ssize_t awaited  # how many of its uses are yet to be passed


cdef list plan(Node root, dict tasks):
    """Make a Task for each node that leads to `root`. Return those that are not leaves, the oldest first."""
    cdef Task task = Task.__new__(Task), other
    cdef list found = [task]
    cdef vector[pair[uint64_t, size_t]] order
    cdef size_t position = 0
    task.node = root
    tasks[root] = task
    while position < <size_t>len(found):
        task = <Task>found[position]
        if task.node.parents is not None:
            order.push_back(pair[uint64_t, size_t](task.node.sequence, position))
            for parent in task.node.parents:
                if parent is not None:
                    other = <Task>tasks.get(parent)
                    if other is None:
                        other = tasks[parent] = Task.__new__(Task)
                        other.node = <Node>parent
                        found.append(other)
                    other.awaited += 1
        position += 1
    sort(order.begin(), order.end())
    return [found[entry.second] for entry in order]


cdef bint has_shape_of(Strided array, Node node) except -1:
    cdef int axis
    if array.rank != len(node.shape):
        return False
    for axis in range(array.rank):
        if array.extents[axis] != <Py_ssize_t>node.shape[axis]:
            return False
    return True


cdef Strided conform(object given, Node node, str giver):
    """Make a gradient fit the output of `node`, by undoing the broadcast and the cast that its user applied."""
    if not isinstance(given, Strided):
        kind = f"{type(given).__module__}.{type(given).__name__}"
        raise TypeError(f"backward: {giver} gave a {kind} as a gradient, not a rocarray array or None")
    cdef Strided gradient = <Strided>given if is_plain(<Strided>given) else plain(<Strided>given)
    cdef int axis, extra = gradient.rank - len(node.shape)
    if gradient.buffer.device is not node.device or is_complex(gradient.code):
        raise ValueError(
            f"backward: {giver} gave a {given.dtype} gradient on {given.device} "
            f"for a {dtype_of(node.code)} tensor on {node.device}"
        )
    if not has_shape_of(gradient, node):
        axes = [axis for axis in range(gradient.rank) if axis < extra or (extra >= 0 and node.shape[axis - extra] == 1)]
        gradient = gradient.sum(tuple(axes), dtype_of(promote(gradient.code, node.code)), None, True)
        if extra > 0:
            gradient = gradient.reshape(gradient.shape[extra:])
        if not has_shape_of(gradient, node):
            raise ValueError(f"backward: {giver} gave a gradient of shape {given.shape} for a tensor of {node.shape}")
    return gradient if gradient.code == node.code else gradient.astype(dtype_of(node.code))


cdef object take_gradient(Task task):
    """Return the whole gradient of a node's output, as its hooks leave it."""
    if task.node.hooks and task.gradient is not None:
        task.gradient = alias(<Strided>task.gradient).copy("K")  # a hook may change it in place
        for hook in list(task.node.hooks.values()):
            replacement = hook(task.gradient)
            if replacement is not None:
                task.gradient = conform(replacement, task.node, "a hook")
        replacement = None
    gradient, task.gradient = task.gradient, None
    if isinstance(gradient, Strided):
        # Once this view is the only one that the pass holds here, any other belongs to another branch or to the user.
        gradient = alias(<Strided>gradient)
        (<Strided>gradient).writeable &= (<Strided>gradient).buffer.arrays == 1
    return gradient


cdef int pass_node(Task task, dict tasks, list finished_leaves, bint retain) except -1:
    cdef Node node = task.node, parent
    cdef Task other
    cdef Py_ssize_t position
    gradient = take_gradient(task)
    gradients = None if gradient is None else node.run(gradient)
    if not retain and type(node.saved) is not tuple:
        node.saved = None
    for position in range(len(node.parents)):
        parent = <Node>node.parents[position]
        if parent is None:
            continue
        other = <Task>tasks[parent]
        gradient = None if gradients is None else gradients[position]
        if gradient is not None and parent.shape is None:
            other.gradient = gradient if other.gradient is None else other.gradient | gradient
        elif gradient is not None:
            gradient = conform(gradient, parent, node.name)
            other.gradient = gradient if other.gradient is None else other.gradient + gradient
        other.awaited -= 1
        if other.awaited == 0 and parent.parents is None:
            finished_leaves.append(other)
    return 0


cdef int pass_leaf(Task task) except -1:
    gradient = take_gradient(task)
    if gradient is not None:
        task.node.run(gradient)
    return 0


cdef int run_backward(Node root, Strided gradient, bint retain) except -1:
    # Newest first is a valid order, and frees memory soonest. A leaf is served as soon as its last use is passed.
    cdef dict tasks = {}
    cdef list waiting = plan(root, tasks)
    cdef list finished_leaves = [] if waiting else [tasks[root]]
    cdef Modes current = modes()
    cdef list callbacks = []
    outer = current.recording, current.callbacks
    (<Task>tasks[root]).gradient = conform(gradient, root, "the caller")
    current.recording, current.callbacks = False, callbacks
    try:
        while waiting or finished_leaves:
            if finished_leaves:
                pass_leaf(<Task>finished_leaves.pop())
            else:
                pass_node(<Task>waiting.pop(), tasks, finished_leaves, retain)
        for callback in callbacks:
            callback()
    finally:
        current.recording, current.callbacks = outer
    return 0


def after_backward(callback):
    """Call `callback()` when the running backward pass has accumulated all its gradients."""
    cdef list callbacks = modes().callbacks
    if callbacks is None:
        raise RuntimeError("after_backward: no backward pass is running on this thread")
    callbacks.append(callback)
