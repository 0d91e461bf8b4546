"""The call of an `nn.Function`, and the node that it leaves in the record."""

cimport cython

from rocarray._core.dtypes cimport FLOAT16
from rocarray._core.strided cimport Strided
from rocarray.nn._autograd.graph cimport Node, save
from rocarray.nn._autograd.tracking cimport Tracked, needs_grad, new_tensor, parents_of, result_of, unwrap, values

from rocarray._core.construction import zeros
from rocarray.nn._autograd import errors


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
