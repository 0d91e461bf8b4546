"""The state of a tensor, and the recording of an operation on tensors.

A tensor that requires a gradient is sealed: it keeps its values apart, and its own buffer has no memory and fails on
any use. So a routine that knows nothing of gradients cannot read it, and cannot lose one.
"""

cimport cython

from rocarray._core.dtypes cimport FLOAT16, FLOAT64, is_complex
from rocarray._core.layout cimport as_tuple, is_dense, same_view
from rocarray._core.ndarray cimport ndarray
from rocarray._core.runtime.buffer cimport Buffer, new_buffer
from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided, attach
from rocarray._core.subclassing cimport unplaced
from rocarray._core.views cimport new_like
from rocarray._core.window.record cimport record_copy
from rocarray.nn._autograd.graph cimport Modes, Node, alias, modes, run_backward, save

import weakref

from rocarray._core.subclassing import register_tensor_type
from rocarray.nn._autograd import errors

cdef dict seals = {}  # by device
cdef type result_type = None


cdef class Tracked(ndarray):
    """What `Tensor` keeps beside an array's layout."""

    @property
    def requires_grad(self):
        """Whether operations on this tensor are recorded. It can be set on a leaf."""
        return self.node is not None

    @requires_grad.setter
    def requires_grad(self, bint wanted):
        if wanted == (self.node is not None):
            return
        if not self.is_leaf:
            raise RuntimeError("requires_grad can be changed only on a leaf: use .detach() to leave the graph")
        if wanted and not is_float(self.code):
            raise TypeError(f"only a real floating-point tensor can require a gradient, and this is {self.dtype}")
        cdef Strided array = unwrap(self)
        place(self, array, new_leaf(self, array) if wanted else None)
        self.views_leaf = wanted

    @property
    def is_leaf(self):
        """Whether this tensor is not the result of a recorded operation."""
        return self.node is None or self.node.parents is None

    @property
    def grad_fn(self):
        """The recorded operation that made this tensor, or None."""
        return None if self.is_leaf else self.node

    @property
    def grad(self):
        """The sum of the gradients that backward passes have found for this leaf, or None. It can be set."""
        return self.gradient

    @grad.setter
    def grad(self, value):
        if value is None:
            self.gradient = None
            return
        if not isinstance(value, Strided):
            raise TypeError(f"grad must be a rocarray array or None, not {type(value).__name__}")
        if (value.shape, value.dtype, value.device) != (self.shape, self.dtype, self.device):
            raise ValueError(
                f"grad must be {self.dtype} of shape {self.shape} on {self.device}, as its tensor is, "
                f"but is {value.dtype} of shape {value.shape} on {value.device}"
            )
        self.gradient = value if isinstance(value, Tracked) and not value.requires_grad else untracked(unwrap(value))

    @property
    def shape(self):
        """The extent of each axis. It can be set unless the tensor requires a gradient."""
        return as_tuple(self.extents, self.rank)

    @shape.setter
    def shape(self, shape):
        if self.node is not None:
            raise RuntimeError("the shape of a tensor that requires a gradient cannot be set: use reshape")
        cdef Strided array = alias(self)
        array.shape = shape
        place(self, array, None)

    def _as_operand(self):
        return self if needs_grad(self) else alias(unwrap(self))

    def _backward(self, Strided gradient not None, bint retain):
        run_backward(current_node(self), gradient, retain)

    def _keep_gradient(self, Strided gradient not None):
        self.gradient = untracked(gradient.copy() if self.gradient is None else unwrap(self.gradient) + gradient)

    def _gradient_hooks(self):
        if self.node.hooks is None:
            self.node.hooks = {}
        return self.node.hooks

    def _accumulation_hooks(self):
        return (<Leaf?>self.node).afterwards


cdef inline bint is_float(int code) noexcept:
    return FLOAT16 <= code <= FLOAT64


cdef Buffer seal(Device device):
    cdef Buffer buffer = <Buffer>seals.get(device)
    if buffer is None:
        buffer = seals[device] = new_buffer(device, 0)
        buffer.failure = errors.Sealed()
    return buffer


cdef int place(Tracked tensor, Strided array, Node node) except -1:
    """Give a tensor the elements of a plain array, and seal it if it has a node."""
    cdef Buffer buffer = array.buffer if node is None else seal(array.buffer.device)
    attach(tensor, buffer, array.code, array.rank, array.extents, array.steps, array.offset)
    tensor.writeable = array.writeable or array.is_scalar
    tensor.node, tensor.values, tensor.writes = node, None if node is None else alias(array), array.buffer.writes
    tensor.earlier_writes, tensor.owner = tensor.writes, None
    return 0


cdef Tracked new_tensor(Strided array, Node node):
    cdef Tracked tensor = <Tracked>unplaced(result_type)
    place(tensor, array, node)
    return tensor


cpdef Tracked untracked(Strided array):
    """Return a tensor that requires no gradient, on the memory of a plain array."""
    return new_tensor(array, None)


def instance_of(type kind, Strided array not None):
    """Like `untracked`, for a subclass of `Tensor`."""
    cdef Tracked tensor = <Tracked?>unplaced(kind)
    place(tensor, array, None)
    return tensor


cpdef object values(object value):
    """Return a plain array on the memory of a tensor, and anything else as it is."""
    if not isinstance(value, Tracked):
        return value
    cdef Strided array = alias(<Strided>value if (<Tracked>value).node is None else (<Tracked>value).values)
    array.writeable = (<Strided>value).writeable
    return array


def share_buffer(first, second):
    """Return whether two values are arrays on one buffer."""
    return (
        isinstance(first, Strided) and isinstance(second, Strided)
        and unwrap(<Strided>first).buffer is unwrap(<Strided>second).buffer
    )


def grad_values(Tracked tensor not None):
    """Return `values(tensor.grad)`."""
    return values(tensor.gradient)


cpdef bint needs_grad(object value) except -1:
    """Return whether an operation on `value` would now be recorded."""
    return isinstance(value, Tracked) and (<Tracked>value).node is not None and modes().recording


def rebind(Tracked tensor not None, Strided array not None):
    """Give a leaf other memory, of any shape, type and device. It keeps its hooks and loses its `grad`."""
    cdef Leaf leaf = None
    if not tensor.is_leaf:
        raise RuntimeError("the result of a recorded operation cannot be given other memory or another shape")
    array = unwrap(array)
    if tensor.node is not None:
        if not is_float(array.code):
            raise TypeError(f"a tensor that requires a gradient cannot become {array.dtype}")
        leaf = new_leaf(tensor, array)
    place(tensor, array, leaf)
    tensor.gradient = None


# ---- leaves

@cython.final
cdef class Leaf(Node):
    cdef object run(self, object given):
        cdef Tracked tensor = <Tracked>self.tensor(), first = None
        cdef Strided gradient = <Strided>given, total
        if tensor is None or type(tensor.node) is not Leaf:  # it has been frozen since
            return None
        if tensor.node is not self:
            if (tensor.node.shape, tensor.code, tensor.node.device) != (self.shape, self.code, self.device):
                raise errors.leaf_replaced()
        if tensor.gradient is None:
            total = gradient
            if not can_keep(gradient, tensor):
                total = new_like(tensor.values, tensor.code, b"K")
                record_copy(total, gradient)
            first = untracked(total)
        if tensor.gradient is None:  # another thread's pass may have got there meanwhile
            tensor.gradient = first
        else:
            total = unwrap(tensor.gradient)
            total += gradient
        if self.afterwards:
            for hook in list(self.afterwards.values()):
                hook(tensor)


cdef Leaf new_leaf(Tracked tensor, Strided array):
    cdef Leaf leaf = Leaf.__new__(Leaf)
    leaf.link("leaf", None, array)
    leaf.tensor, leaf.hooks, leaf.afterwards = weakref.ref(tensor), {}, {}
    if tensor.leaf is not None:
        leaf.hooks, leaf.afterwards = tensor.leaf.hooks, tensor.leaf.afterwards
    tensor.leaf = leaf
    return leaf


cdef bint can_keep(Strided gradient, Strided leaf) noexcept:
    """Whether nothing else can see a gradient's memory, and it is laid out as its leaf is."""
    cdef int axis
    for axis in range(leaf.rank):
        if leaf.extents[axis] > 1 and gradient.steps[axis] != leaf.steps[axis]:
            return False
    return gradient.buffer.arrays == 1 and gradient.writeable and not gradient.buffer.escaped and is_dense(gradient)


# ---- recording

cdef inline Node current_node(Tracked tensor):
    if tensor.node is not None and tensor.writes != tensor.values.buffer.writes and not tensor.views_leaf:
        raise errors.outdated(tensor.node.name)
    return tensor.node


cdef tuple parents_of(tuple inputs):
    """The node of each input, or None if nothing is to be recorded."""
    cdef Modes current = modes()
    if current.stash is not None:
        current.stash.inputs.add([values(value) for value in inputs])
    if not current.recording:
        return None
    for value in inputs:
        if isinstance(value, Tracked) and (<Tracked>value).node is not None:
            break
    else:
        return None
    return tuple([current_node(<Tracked>value) if isinstance(value, Tracked) else None for value in inputs])


cdef Tracked result_of(Node node, Strided result, tuple inputs):
    if is_complex(result.code):
        raise errors.complex_result(node.name)
    cdef Tracked tensor = new_tensor(result, node)
    for value in inputs:
        if isinstance(value, Tracked) and (<Tracked>value).views_leaf:
            tensor.views_leaf |= (<Tracked>value).values.buffer is result.buffer
    return tensor


cpdef Tracked track(Strided result, str name, tuple inputs, tuple pullbacks, tuple saved=()):
    """Return the tensor for a plain `result`. `pullbacks[i](gradient, *saved)` gives the gradient of `inputs[i]`."""
    cdef tuple parents = parents_of(inputs) if result.code >= FLOAT16 else None
    if parents is None:
        return new_tensor(result, None)
    cdef Node node = Node.__new__(Node)
    node.link(name, parents, result)
    node.pullbacks, node.saved = pullbacks, save(saved)
    return result_of(node, result, inputs)


def unchanged(gradient):
    """The pullback of a copy, a cast or a broadcast: the pass itself sums and casts."""
    return gradient


# ---- changes in place

def begin_change(Tracked target not None):
    """Check that a write to `target` can be recorded, and return a tensor that stands for it as it is now."""
    if target.views_leaf:
        raise errors.leaf_changed()
    if target.node is None and target.buffer.arrays > 1:
        raise errors.shared_target()
    return new_tensor(unwrap(target), current_node(target))


def excuse_view(Tracked target not None, Strided region not None, Tracked source not None):
    """Accept the one write to `target`'s memory that `target[i] += x` makes before it assigns `source` to `region`."""
    if source.node is not None and source.earlier_writes == target.writes and same_view(source.values, region):
        target.writes = source.writes


def finish_change(Tracked target not None, Tracked result not None):
    """Make `target`, which has been written to, continue the record of `result`."""
    cdef size_t earlier = target.writes
    if target.node is not None and target.node.hooks and "retain" in target.node.hooks:
        result.node.hooks = {"retain": target.node.hooks.pop("retain")}
    place(target, unwrap(target), result.node)
    target.earlier_writes = earlier


def write_unrecorded(Tracked target not None, write, *arguments):
    """Return `write(values(target), *arguments)`, a change that the tensor's record is meant to overlook."""
    cdef Strided array = alias(unwrap(target))
    cdef size_t before = array.buffer.writes
    result = write(array, *arguments)
    target.writes += array.buffer.writes - before
    return result


def register_result_type(type kind):
    """Name `Tensor`, the class of every result."""
    global result_type
    result_type = kind
    register_tensor_type(kind)
