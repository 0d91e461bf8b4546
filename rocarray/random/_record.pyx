"""Hands a draw to the window, as an elementwise operation with more operands than a ufunc has."""

from cpython.object cimport PyObject

from rocarray._core.conversion cimport require_device
from rocarray._core.dtypes cimport to_constant
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport current_stream
from rocarray._core.strided cimport Strided, as_scalar
from rocarray._core.window.operation cimport MAX_OPERANDS, Operation
from rocarray._core.window.record cimport Input, record


def refuse_capture(Device device not None):
    """Raise if this thread is capturing a graph on the device."""
    if device.captures and current_stream(device).capture is not None:
        raise RuntimeError(
            "drawing random numbers is not possible while a graph is being captured, because every replay would "
            "repeat the same numbers. Draw into an array before each replay, with `out=` or `array[...] =`"
        )


def record_draw(Operation operation not None, tuple operands not None, Strided out not None, bint scalar):
    """Record `operation` on numbers, and on arrays that the caller has checked to broadcast to `out`."""
    cdef Input inputs[MAX_OPERANDS]
    cdef int position
    if len(operands) != operation.inputs:
        raise TypeError(f"{operation.definition.name} takes {operation.inputs} operands, not {len(operands)}")
    for position in range(operation.inputs):
        operand = operands[position]
        if isinstance(operand, Strided):
            require_device(<Strided>operand, out.buffer.device)
            inputs[position].array = <PyObject*>operand
        else:
            inputs[position].array = NULL
            to_constant(operand, operation.codes[position], &inputs[position].constant)
    record(operation, inputs, out, None)
    if scalar:
        as_scalar(out)
