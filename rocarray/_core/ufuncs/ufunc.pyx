"""The ufunc type, Python's operators and `where`: the entries to elementwise operations.

Each tries `Elementwise.apply`, and leaves whatever that declines to `ufunc_calls`.
"""

cimport cython
from cpython.object cimport PyObject, PyTypeObject
from cpython.sequence cimport PySequence_Fast_ITEMS

from rocarray._core.dtypes cimport BOOL
from rocarray._core.subclassing cimport is_plain
from rocarray._core.ufuncs.elementwise cimport Elementwise

import inspect

from rocarray._core import foreign, wrapping
from rocarray._core.codegen.ops import OPS
from rocarray._core.operands import ABSENT
from rocarray._core.ufuncs import ordered_calls, promotion, reduction_calls, ufunc_calls
from rocarray._core.upcalls import ROUTINES


cdef extern from "Python.h":
    const unsigned long Py_TPFLAGS_HAVE_VECTORCALL
    Py_ssize_t PyVectorcall_NARGS(size_t count)

    ctypedef struct CallableType "PyTypeObject":
        unsigned long tp_flags
        Py_ssize_t tp_vectorcall_offset

ctypedef object (*Entry)(ufunc, PyObject**, size_t, PyObject*)

cdef dict KEYWORDS = dict(where=True, casting="same_kind", order="K", dtype=None, subok=True, signature=None)
cdef str USAGE = ", ".join([f"{name}={value!r}" for name, value in KEYWORDS.items()])
cdef str NOTES = """\
The arguments and the result are those of `{name}`, computed on the operands' device. Lists and NumPy arrays
are copied to that device at the call, and a NumPy array given as `out` is filled from it.
"""


@cython.final
cdef class ufunc:
    """A function that works element by element on whole arrays, with NumPy's broadcasting and type promotion."""

    cdef Entry entry  # where the interpreter looks for the vectorcall function
    cdef Elementwise row
    cdef dict __dict__

    def __cinit__(self, row=None):
        if not isinstance(row, Elementwise):
            raise TypeError("cannot create 'rocarray.ufunc' instances")
        self.row = row
        self.entry = enter

    def __call__(self, *arguments, **keywords):
        return ufunc_calls.call(self.row, *arguments, **keywords)

    def __repr__(self):
        return f"<ufunc {self.row.name!r}>"

    def __reduce__(self):
        return self.row.name

    @property
    def __signature__(self):
        parameter = inspect.Parameter
        inputs = [parameter(name, parameter.POSITIONAL_ONLY) for name in input_names(self.row)]
        out = parameter("out", parameter.POSITIONAL_OR_KEYWORD, default=None if self.row.nout == 1 else (None, None))
        keywords = [parameter(name, parameter.KEYWORD_ONLY, default=value) for name, value in KEYWORDS.items()]
        return inspect.Signature([*inputs, out, *keywords])

    @property
    def nin(self):
        """The number of inputs."""
        return self.row.nin

    @property
    def nout(self):
        """The number of outputs."""
        return self.row.nout

    @property
    def nargs(self):
        """The number of inputs and outputs together."""
        return self.row.nin + self.row.nout

    @property
    def types(self):
        """The loops, each as the type characters of its inputs and outputs: "dd->d"."""
        return list(OPS[self.row.name].types)

    @property
    def ntypes(self):
        """The number of loops."""
        return len(self.types)

    @property
    def identity(self):
        """What a reduction of no elements gives, or None if there is no such value."""
        return OPS[self.row.name].identity

    @property
    def signature(self):
        """None: this ufunc has no core dimensions."""
        return None

    def resolve_dtypes(self, dtypes, **keywords):
        """Return the dtypes of the loop that a call would use. `signature`, `casting` and `reduction` are NumPy's."""
        return promotion.model(self.row.name).resolve_dtypes(dtypes, **keywords)

    def outer(self, A, B, /, **keywords):
        """Apply the ufunc to every pair of an element of `A` and an element of `B`."""
        return ufunc_calls.outer(self.row, A, B, **keywords)

    def reduce(self, array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True):
        """Combine the elements along the given axes. Where their order matters, there may be only one axis."""
        if is_alone(array, out) and where is True:
            return reduction_calls.reduce(self.row.name, array, axis, dtype, out, keepdims, initial, where)
        return wrapping.call_method(
            reduction_calls.reduce, self.row.name, "reduce", array,
            axis=axis, dtype=dtype, out=out, keepdims=keepdims, initial=initial, where=where,
        )

    def accumulate(self, array, axis=0, dtype=None, out=None):
        """Combine the elements along an axis in order, keeping every partial result."""
        if is_alone(array, out):
            return ordered_calls.accumulate(self.row.name, array, axis, dtype, out)
        return wrapping.call_method(
            ordered_calls.accumulate, self.row.name, "accumulate", array, axis=axis, dtype=dtype, out=out
        )

    def reduceat(self, array, indices, axis=0, dtype=None, out=None):
        """Combine the elements of each of the slices along an axis that start at `indices`."""
        return wrapping.call_method(
            ordered_calls.reduceat, self.row.name, "reduceat", array, indices, axis=axis, dtype=dtype, out=out
        )

    def at(self, a, indices, b=None, /):
        """Apply the ufunc in place to `a[indices]` and `b`, once for each time that an element is named."""
        ROUTINES["ufunc.at"](self, a, indices, b)


cdef inline bint is_alone(object array, object out) noexcept:
    """Whether a method's call has only a plain array, and so nothing that could override or wrap it."""
    return out is None and isinstance(array, Strided) and is_plain(<Strided>array)


cdef object enter(ufunc function, PyObject** arguments, size_t flagged_count, PyObject* names):
    """Call a ufunc by the vectorcall protocol, which builds neither a tuple nor a dict."""
    cdef Elementwise row = function.row
    cdef Py_ssize_t position, count = PyVectorcall_NARGS(flagged_count)
    cdef Py_ssize_t named = 0 if names == NULL else len(<tuple>names)
    result = None
    if count == row.nin and named == 0:
        result = row.apply(arguments, None)
    elif count + named == row.nin + 1 and row.nout == 1 and (named == 0 or (named == 1 and (<tuple>names)[0] is "out")):
        out = <object>arguments[row.nin]
        if out is None or isinstance(out, Strided):
            result = row.apply(arguments, <Strided>out)
    if result is not None:
        return result
    keywords = {(<tuple>names)[position]: <object>arguments[count + position] for position in range(named)}
    return ufunc_calls.call(row, *[<object>arguments[position] for position in range(count)], **keywords)


cdef list input_names(Elementwise row):
    return ["x"] if row.nin == 1 else [f"x{position + 1}" for position in range(row.nin)]


def new_ufunc(str name, str module="rocarray", str original="numpy"):
    """Return the ufunc for a row of the table, as `module` has it after the example of `original`."""
    cdef ufunc function = ufunc(ufunc_calls.row(name))
    function.__name__ = function.__qualname__ = name
    function.__module__ = module
    usage = f"{name}({', '.join(input_names(function.row))}, /, out=None, *, {USAGE})"
    summary = promotion.model(name).__doc__.split("\n\n", 2)[1:2]
    function.__doc__ = "\n\n".join([usage, *summary, NOTES.format(name=f"{original}.{name}")])
    return function


cdef int enable_vectorcall(ufunc example) except -1:
    # Cython has no syntax for this. `__call__` stays as the slot that the protocol requires beside it.
    cdef CallableType* kind = <CallableType*><PyTypeObject*>ufunc
    kind.tp_vectorcall_offset = <char*>&example.entry - <char*><PyObject*>example
    kind.tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL
    return 0


UFUNCS = {name: new_ufunc(name) for name in promotion.PUBLIC_NAMES}
CLIP = new_ufunc("_clip")
enable_vectorcall(CLIP)
CLIP.__name__ = "clip"
foreign.OUR_UFUNCS.update({promotion.model(name): function for name, function in {**UFUNCS, "_clip": CLIP}.items()})
(<PyTypeObject*>ufunc).tp_name = "rocarray.ufunc"  # its public name, for messages

cdef tuple OPERATORS = tuple(map(ufunc_calls.row, """
    add subtract multiply divide floor_divide remainder divmod power
    left_shift right_shift bitwise_and bitwise_or bitwise_xor
    less less_equal equal not_equal greater greater_equal
    negative positive absolute invert
""".split()))  # in the order of the enumeration
cdef dict ROWS_BY_MODEL = {promotion.model(name): ufunc_calls.row(name) for name in UFUNCS}
ROWS_BY_MODEL.update({function: ufunc_calls.row(name) for name, function in UFUNCS.items()})
cdef Elementwise SQUARE = ufunc_calls.row("square")
cdef Elementwise WHERE = ufunc_calls.row("_where")


cdef object binary_operator(int which, object left, object right):
    cdef Elementwise row = <Elementwise>OPERATORS[which]
    cdef PyObject* operands[2]
    operands[0], operands[1] = <PyObject*>left, <PyObject*>right
    # NumPy's `**` squares an array without promoting it, which shows only for booleans: they give int8.
    if which == POWER and type(right) is int and (<Strided>left).code == BOOL and right == 2:
        if not (<Strided>left).is_scalar:
            row = SQUARE
    result = row.apply(operands, None)
    if result is not None:
        return result
    if which == MULTIPLY and (repeats(left, right) or repeats(right, left)):
        return NotImplemented
    return ufunc_calls.operate(row, left, right)


cdef bint repeats(object count, object sequence) noexcept:
    """A scalar times a list is a longer list, which Python makes once we decline."""
    return isinstance(count, Strided) and (<Strided>count).is_scalar and isinstance(sequence, (list, tuple, str, bytes))


cdef object inplace_operator(int which, Strided target, object operand):
    if target.is_scalar:
        return binary_operator(which, target, operand)
    cdef Elementwise row = <Elementwise>OPERATORS[which]
    cdef PyObject* operands[2]
    operands[0], operands[1] = <PyObject*>target, <PyObject*>operand
    result = row.apply(operands, target)
    if result is not None:
        return result
    if foreign.outranks(operand, True):
        return NotImplemented
    return ufunc_calls.call(row, target, operand, out=target)


cdef object unary_operator(int which, Strided operand):
    cdef PyObject* pointer = <PyObject*>operand
    result = (<Elementwise>OPERATORS[which]).apply(&pointer, None)
    return ufunc_calls.call(OPERATORS[which], operand) if result is None else result


cdef object call_for_numpy(object model, tuple inputs):
    cdef Elementwise row = ROWS_BY_MODEL.get(model)
    if row is None or len(inputs) != row.nin:
        return None
    return row.apply(PySequence_Fast_ITEMS(inputs), None)


def where(condition, x=ABSENT, y=ABSENT, /):
    """Return the elements of `x` where `condition` is true and those of `y` elsewhere, all three broadcast together."""
    cdef PyObject* operands[3]
    operands[0], operands[1], operands[2] = <PyObject*>condition, <PyObject*>x, <PyObject*>y
    result = WHERE.apply(operands, None)
    return ufunc_calls.select(condition, x, y) if result is None else result
