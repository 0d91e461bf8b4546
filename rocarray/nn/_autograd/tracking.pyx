"""The state of a tensor, and the per-call paths that record an operation on tensors.

A tensor that requires a gradient is sealed: it keeps its values apart, and its own buffer has no memory and fails on
any use. So a routine that knows nothing of gradients cannot read it, and cannot lose one.
"""

cimport cython
from cpython.object cimport PyObject

from rocarray._core.dtypes cimport FLOAT16, FLOAT32, FLOAT64, is_complex
from rocarray._core.layout cimport as_tuple, is_dense, same_view
from rocarray._core.ndarray cimport ndarray
from rocarray._core.runtime.buffer cimport Buffer, new_buffer
from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided, attach
from rocarray._core.subclassing cimport unplaced
from rocarray._core.ufuncs.elementwise cimport MAX_INPUTS, Elementwise, register_tensor_call
from rocarray._core.views cimport copy_as, new_like
from rocarray._core.window.record cimport record_copy
from rocarray.nn._autograd.graph cimport Modes, Node, alias, modes, run_backward, save

import weakref

from rocarray._core.construction import zeros
from rocarray._core.subclassing import register_tensor_type
from rocarray.nn._autograd import errors

cdef dict seals = {}  # by device
cdef dict rules = {}  # by the name of a ufunc
cdef type result_type = None


cdef class Tracked(ndarray):
    """What `Tensor` keeps beside an array's layout."""

    cdef Node node  # None unless it requires a gradient
    cdef Strided values  # likewise
    cdef size_t writes  # of the values' buffer, when `node` last described them
    cdef size_t earlier_writes  # the same, before the last change in place
    cdef bint views_leaf  # it is a leaf that requires a gradient, or a view of one
    cdef Tracked gradient
    cdef Leaf leaf  # its latest node as a leaf, whose hooks outlast a time in which it requires no gradient
    cdef public bint _is_element  # it is the copy that indexing makes of one element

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


cdef inline Tracked new_tensor(Strided array, Node node):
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


cdef inline Strided unwrap(Strided array):
    if not isinstance(array, Tracked):
        return array
    return alias(array) if (<Tracked>array).node is None else (<Tracked>array).values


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
    cdef object tensor  # a weak reference
    cdef dict afterwards  # hooks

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


cdef tuple UNCHANGED = (unchanged,)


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


# ---- ufuncs

@cython.final
cdef class Rule:
    cdef str name
    cdef tuple pullbacks
    cdef tuple picks  # places among the inputs and then the output
    cdef bint widens  # autocast computes it in float32


def define_ufunc(str row, tuple pullbacks not None, tuple picks not None, bint widens):
    """Give a row of the table of operations its derivatives. An input that has none has None for a pullback."""
    cdef Rule rule = Rule.__new__(Rule)
    rule.name, rule.pullbacks, rule.picks, rule.widens = row.lstrip("_"), pullbacks, picks, widens
    rules[row] = rule


cpdef Tracked track_ufunc(Strided result, str row, tuple inputs):
    """Return the tensor for the plain result of a ufunc, and save what the derivatives in need will use."""
    cdef tuple parents = parents_of(inputs) if result.code >= FLOAT16 else None
    cdef Py_ssize_t position, place, count = len(inputs)
    if parents is None:
        return new_tensor(result, None)
    cdef Rule rule = <Rule>rules.get(row)
    cdef list saved = [None] * (count + 1)
    for position in range(count):
        if parents[position] is not None:
            if rule is None or rule.pullbacks[position] is None:
                raise errors.no_derivative(row)
            for place in <tuple>rule.picks[position]:
                value = result if place == count else inputs[place]
                saved[place] = unwrap(<Strided>value) if isinstance(value, Tracked) else value
    cdef Node node = Node.__new__(Node)
    node.link(rule.name, parents, result)
    node.pullbacks, node.picks, node.saved = rule.pullbacks, rule.picks, save(tuple(saved))
    return result_of(node, result, ())


cdef object apply_row(Elementwise row, PyObject** operands, Strided out):
    cdef PyObject* pointers[MAX_INPUTS]
    cdef int position
    cdef tuple inputs = tuple([<object>operands[position] for position in range(row.nin)])
    if row.nout > 1 or (out is not None and (needs_grad(out) or parents_of(inputs) is not None)):
        return None
    if out is None:
        inputs = ufunc_inputs(row.name, inputs)
    cdef list arrays = [unwrap(<Strided>value) if isinstance(value, Tracked) else value for value in inputs]
    for position in range(row.nin):
        pointers[position] = <PyObject*>arrays[position]
    if out is None:
        result = row.apply(pointers, None)
        return None if result is None else track_ufunc(<Strided>result, row.name, inputs)
    cdef Strided target = values(out)
    cdef size_t before = target.buffer.writes
    if row.apply(pointers, target) is None:
        return None
    if isinstance(out, Tracked):
        (<Tracked>out).writes += target.buffer.writes - before
    return out


# ---- autocast

cdef inline int narrow_code(Modes current, Strided array) noexcept:
    return current.narrow_on_cpu if array.buffer.device.is_host else current.narrow_on_gpus


cdef object cast_to(Strided array, int code):
    cdef Strided result = copy_as(unwrap(array), code, b"K")
    return track(result, "autocast", (array,), UNCHANGED) if isinstance(array, Tracked) else result


cpdef object autocast_narrow(object value):
    """Return a floating-point array in autocast's type. Return float64, and anything outside autocast, as it is."""
    if not isinstance(value, Strided) or not FLOAT16 <= (<Strided>value).code <= FLOAT32:
        return value
    cdef Modes current = modes()
    cdef int code = narrow_code(current, <Strided>value)
    if code < 0 or code == (<Strided>value).code:
        return value
    if current.casts is None or not isinstance(value, Tracked) or type((<Tracked>value).node) is not Leaf:
        return cast_to(<Strided>value, code)
    cdef Tracked leaf = <Tracked>value
    state = code, current.recording, leaf.values.buffer.writes
    known = current.casts.get(leaf.node)
    if known is None or known[0] != state:
        known = current.casts[leaf.node] = state, cast_to(leaf, code)
    return known[1]


cpdef object autocast_widen(object value):
    """Return a 16-bit floating-point array as float32 under autocast, and anything else as it is."""
    if isinstance(value, Strided) and FLOAT16 <= (<Strided>value).code < FLOAT32:
        if narrow_code(modes(), <Strided>value) >= 0:
            return cast_to(<Strided>value, FLOAT32)
    return value


cpdef tuple ufunc_inputs(str row, tuple inputs):
    """Return the inputs of a ufunc as autocast would have them."""
    cdef Rule rule
    for value in inputs:
        if isinstance(value, Strided) and FLOAT16 <= (<Strided>value).code < FLOAT32:
            rule = <Rule>rules.get(row)
            return tuple([autocast_widen(value) for value in inputs]) if rule is not None and rule.widens else inputs
    return inputs


# ---- users' operations

@cython.final
cdef class Context(Node):
    """What a `Function` passes from `forward` to `backward`. It takes any attribute."""

    cdef readonly tuple needs_input_grad
    cdef object function
    cdef tuple to_save
    cdef tuple constants
    cdef list outputs  # if there are several, the shape, type and device of each array
    cdef dict __dict__

    def save_for_backward(self, *arrays):
        """Keep arrays for `backward`. A later change in place to one of them is an error there."""
        self.to_save = tuple([values(array) for array in arrays])

    def mark_non_differentiable(self, *outputs):
        """Name the floating-point outputs that have no gradient."""
        self.constants = outputs

    @property
    def saved_tensors(self):
        """The arrays that were given to `save_for_backward`."""
        return self.unpack() if self.to_save is None else self.to_save

    cdef object run(self, object given):
        if self.outputs is None:
            gradients = self.function.backward(self, given)
        else:
            gradients = self.function.backward(self, *[
                given[position] if position in given else form and zeros(form[0], form[1], device=form[2])
                for position, form in enumerate(self.outputs)
            ])
        if not isinstance(gradients, (tuple, list)):
            gradients = (gradients,)
        if len(gradients) < len(self.parents) or any([extra is not None for extra in gradients[len(self.parents):]]):
            raise ValueError(
                f"{self.name}.backward returned {len(gradients)} gradients, but forward had {len(self.parents)} "
                "arguments: return one for each, with None where there is none"
            )
        return gradients


@cython.final
cdef class Output(Node):
    # One of the several outputs of its parent.
    cdef Py_ssize_t position

    cdef object run(self, object gradient):
        return ({self.position: gradient},)


cdef object output_of(Context context, object result, tuple inputs, Py_ssize_t position):
    cdef Node node = context
    if not isinstance(result, Strided):
        return result
    if needs_grad(result):
        raise errors.hidden_input(context.name)
    cdef Strided array = unwrap(<Strided>result)
    if context.parents is None or array.code < FLOAT16 or any([result is each for each in context.constants or ()]):
        return new_tensor(array, None)
    if position >= 0:
        node = Output.__new__(Output)
        node.link(context.name, (context,), array)
        (<Output>node).position = position
    return result_of(node, array, inputs)


def apply_function(function, *inputs):
    """Call `forward` on the values of the arguments, and record `backward` as its derivative."""
    cdef Context context = Context.__new__(Context)
    cdef tuple parents = parents_of(inputs)
    context.function, context.saved = function, ()
    context.needs_input_grad = (False,) * len(inputs) if parents is None else tuple([p is not None for p in parents])
    result = function.forward(context, *[values(value) for value in inputs])
    if not any([isinstance(value, Tracked) for value in inputs]):
        return result
    cdef bint several = isinstance(result, tuple)
    if not several and not isinstance(result, Strided):
        raise TypeError(f"{function.__name__}.forward returned a {type(result).__name__}, not an array or a tuple")
    context.link(function.__name__, parents, None if several else <Strided>result)
    if parents is not None and context.to_save is not None:
        context.saved = save(context.to_save)
    context.to_save = None
    if several:
        context.outputs = [(r.shape, r.dtype, r.device) if isinstance(r, Strided) else None for r in result]
        result = tuple([output_of(context, each, inputs, position) for position, each in enumerate(result)])
    else:
        result = output_of(context, result, inputs, -1)
    context.constants = None
    return result


def register_result_type(type kind):
    """Name `Tensor`, the class of every result."""
    global result_type
    result_type = kind
    register_tensor_type(kind)


register_tensor_call(apply_row)
