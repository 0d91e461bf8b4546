"""What a call on tensors passes through: autocast's choice of types and, for a ufunc, the rule for its derivative."""

cimport cython
from cpython.object cimport PyObject

from rocarray._core.dtypes cimport FLOAT16, FLOAT32
from rocarray._core.strided cimport Strided
from rocarray._core.ufuncs.elementwise cimport MAX_INPUTS, Elementwise, register_tensor_call
from rocarray._core.views cimport copy_as
from rocarray.nn._autograd.graph cimport Modes, Node, modes, save
from rocarray.nn._autograd.tracking cimport (
    Leaf, Tracked, needs_grad, new_tensor, parents_of, result_of, track, unwrap, values
)

from rocarray.nn._autograd import errors
from rocarray.nn._autograd.tracking import unchanged

cdef dict rules = {}  # by the name of a ufunc
cdef tuple UNCHANGED = (unchanged,)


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


register_tensor_call(apply_row)
