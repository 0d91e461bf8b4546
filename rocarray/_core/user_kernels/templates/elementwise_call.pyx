"""The call of an ElementwiseKernel: it is recorded in the window if it can fuse, and launched otherwise."""

from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, INT64_MAX, int64_t

from rocarray._core.dtypes cimport to_constant
from rocarray._core.layout cimport as_tuple
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport MAX_DIMS, Strided, positions
from rocarray._core.user_kernels.launch cimport launch_packed
from rocarray._core.user_kernels.templates.binding cimport Call, Space, Template, divide_up, size_of
from rocarray._core.window.operation cimport MAX_OPERANDS, Operation
from rocarray._core.window.record cimport Input, record

import operator

cdef enum:
    MOST_THREADS = 1024  # in a block
    HOST_SPAN = 512  # the fewest elements that are worth another thread
    HOST_SPANS_PER_THREAD = 16  # elements may differ in their cost


cdef class ElementwiseCaller(Template):
    cdef readonly bint no_return, return_tuple

    def __init__(self, name, inputs, outputs, reduce_dims, no_return, return_tuple):
        Template.__init__(self, name, inputs, outputs, reduce_dims)
        self.no_return, self.return_tuple = no_return, return_tuple

    def __call__(self, *args, size=None, block_size=128, Stream stream=None):
        if not 0 < operator.index(block_size) <= MOST_THREADS:
            raise ValueError(f"{self.name}: block_size must be from 1 to {MOST_THREADS}, not {block_size}")
        if size is not None and not -1 <= operator.index(size) <= INT64_MAX:
            raise ValueError(f"{self.name}: size may not be negative or past 2**63 - 1, and is {size}")
        cdef int64_t threads = operator.index(block_size), count = -1 if size is None else operator.index(size)
        cdef Call call = self.bind(args, stream)
        cdef bint given = len(args) > self.nin
        find_shape(call, count)
        call.make_outputs(call.rank, call.extents)
        results = call.results(args)
        if stream is None or stream is current_stream(call.device):
            run(call, given, threads)
        else:
            with stream:
                run(call, given, threads)
        if self.no_return:
            return None
        return results[0] if self.nout == 1 and not self.return_tuple else results


cdef int find_shape(Call call, int64_t size) except -1:
    cdef Template kernel = call.template
    cdef Py_ssize_t position
    cdef bint has_shape = call.broadcast(len(call.values))
    if size >= 0:
        if has_shape:
            raise ValueError(f"{kernel.name}: size= is for calls whose arrays are all raw. Here the others decide it")
        call.rank, call.extents[0] = 1, size
    elif not has_shape:
        raise ValueError(f"{kernel.name}: every argument is raw or a number, so pass size= to say how often to run")
    else:
        for position in range(len(call.values), kernel.nargs):
            if kernel.roles[position].raw:
                raise ValueError(f"{kernel.name}: pass an array for {kernel.names[position]!r}, since it is raw")
    return 0


cdef int run(Call call, bint given, int64_t threads) except -1:
    return launch(call, threads) if call.instance.operation is None else defer(call, given)


cdef int defer(Call call, bint given) except -1:
    """The operation's inputs are the kernel's, then what its outputs held, then `i` if the body uses that."""
    cdef Operation operation = call.instance.operation
    cdef Input inputs[MAX_OPERANDS]
    cdef Py_ssize_t position, nin = call.template.nin, nargs = call.template.nargs
    for position in range(nargs):
        value = call.values[position] if given or position < nin else 0
        if isinstance(value, Strided):
            inputs[position].array = <PyObject*>value
        else:
            inputs[position].array = NULL
            to_constant(value, operation.codes[position], &inputs[position].constant)
    if operation.inputs > nargs:
        counter = flat_indices(call)
        inputs[nargs].array = <PyObject*>counter
    return record(operation, inputs, call.values[nin], call.values[nin + 1] if operation.outputs == 2 else None)


cdef Strided flat_indices(Call call):
    cdef int64_t steps[MAX_DIMS]
    cdef int64_t step = 1
    cdef int axis
    for axis in reversed(range(call.rank)):
        steps[axis] = step
        step *= call.extents[axis]
    return positions(call.device, as_tuple(call.extents, call.rank), as_tuple(steps, call.rank))


cdef int launch(Call call, int64_t threads) except -1:
    cdef Stream stream = current_stream(call.device)
    cdef Py_ssize_t position
    cdef Space space
    cdef int axis
    space.rank = call.rank
    for axis in range(call.rank):
        space.axes[axis], space.extents[axis] = axis, call.extents[axis]
    cdef int64_t size = size_of(&space), blocks
    if size == 0:
        return 0
    call.separate_inputs(True)
    if call.template.reduce_dims:
        call.merge_axes(&space, call.template.nargs)
    call.put_indexer(&space)
    for position in range(call.template.nargs):
        call.put_value(position, &space, stream)
    function, in_spans = call.variant(space.rank, 0)
    if in_spans:
        blocks, threads = min(divide_up(size, HOST_SPAN), call.device.compute_units * HOST_SPANS_PER_THREAD), 1
    else:
        threads = min(threads, size)
        blocks = min(divide_up(size, threads), INT32_MAX // threads)
    return launch_packed(function, blocks, threads, call.arguments(), stream)
