"""Makes a whole CUDA C++ kernel of a function, for the types of its arguments, and launches it."""

from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

import numpy

from rocarray._core.codegen.source import with_headers
from rocarray._core.codegen.types import C_TYPES, ITEM_SIZES
from rocarray._core.construction import is_scalar
from rocarray._core.dtypes import type_char
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.stream import Stream
from rocarray._core.user_kernels.checks import check_parameter_bytes
from rocarray._core.user_kernels.python import arrays
from rocarray._core.user_kernels.python.calls import DeviceFunction
from rocarray._core.user_kernels.python.captures import Captures, Translations
from rocarray._core.user_kernels.python.refusal import USER_ERRORS, Refusal
from rocarray._core.user_kernels.python.statements import result_of, returns_of
from rocarray._core.user_kernels.python.threads import SHARED_BYTES
from rocarray._core.user_kernels.python.values import Array, Constant, Number, Tuple, Value, scalar_type
from rocarray._core.user_kernels.python.writer import Rules, Writer
from rocarray._core.user_kernels.raw import RawKernel

OPTIONS = ("--fmad=false",)  # NumPy rounds every operation


class ArrayType(NamedTuple):
    char: str
    ndim: int
    adjacent: bool  # along the last axis, whose stride is then a constant
    writeable: bool
    is_scalar: bool


class Fixed(NamedTuple):
    """An argument that is compiled into the kernel."""

    kind: type
    value: Any


def _flatten(argument: Any, values: list[Any]) -> Hashable:
    """Return an argument's type, and add what the kernel's parameters get of it to `values`."""
    if isinstance(argument, ndarray):
        strides = argument.strides
        values += (argument, *argument.shape, *strides)
        adjacent = bool(strides) and strides[-1] == argument.itemsize
        return ArrayType(
            type_char(argument.dtype), len(strides), adjacent, argument.flags.writeable, is_scalar(argument)
        )
    if number := scalar_type(argument):
        if number.weak and number.char == "l" and not -(2**63) <= argument < 2**63:
            raise OverflowError(f"{argument} is beyond the 64 bits that an int has in a kernel")
        values.append(argument)
        return number
    if isinstance(argument, tuple):
        return tuple(_flatten(item, values) for item in argument)
    if argument is None or isinstance(argument, str | type | FunctionType | DeviceFunction | numpy.dtype):
        return Fixed(type(argument), argument)
    advice = ". Put it on the device with rocarray.asarray" if hasattr(argument, "__len__") else ""
    raise TypeError(f"a kernel cannot take an argument of type {type(argument).__qualname__}{advice}")


class _Parameters:
    """The kernel's C++ parameters, in the order of `_flatten`'s values."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.types: list[str] = []
        self.nbytes = 4  # of the last one, which `text` adds

    def add(self, c_type: str, nbytes: int = 8) -> str:
        self.nbytes += nbytes
        self.types.append(c_type)
        return f"p{len(self.types) - 1}"

    def value(self, kind: Any) -> Value:
        if isinstance(kind, Fixed):
            return Constant(kind.value)
        if isinstance(kind, Number):
            return self.writer.define(kind.char, self.add(C_TYPES[kind.char], ITEM_SIZES[kind.char]), kind.weak)
        if not isinstance(kind, ArrayType):
            return Tuple(tuple(map(self.value, kind)))
        sources = frozenset([len(self.types)])
        pointer = self.writer.variable("u8*", f"(u8*){self.add('const u8*')}")
        sizes: list[Value] = [Number(self.add("i64"), "l", True) for _ in range(2 * kind.ndim)]
        if kind.adjacent:
            sizes[-1] = Constant(ITEM_SIZES[kind.char])
        array = Array(pointer, kind.char, (*sizes[: kind.ndim],), (*sizes[kind.ndim :],), sources, kind.writeable)
        return arrays.load(self.writer, array) if kind.is_scalar else array

    def text(self) -> str:
        """Only arrays that are stored to count as written, so work that reads the others need not wait."""
        types = ["u8*" if index in self.writer.written else c_type for index, c_type in enumerate(self.types)]
        return "".join(f"{c_type} p{index}, " for index, c_type in enumerate(types)) + f"u32 {SHARED_BYTES}"


class Launchable(DeviceFunction):
    """A Python function as a kernel. Another kernel can also call it."""

    def __init__(self, function: Callable[..., Any], rules: Rules) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"a kernel is made of a Python function, not of {type(function).__name__}")
        super().__init__(function)
        self._rules = rules
        self._translations = Translations(self._translate)
        self._kernels: dict[str, RawKernel] = {}  # by source, for a global that goes back and forth

    def _translate(self, key: tuple[tuple[Any, ...], tuple[str, ...]], captures: Captures) -> RawKernel:
        kinds, names = key
        writer = Writer(self._rules, captures)
        parameters = _Parameters(writer)
        values = [parameters.value(kind) for kind in kinds]
        check_parameter_bytes(self._function.__name__, parameters.nbytes)
        count = len(values) - len(names)
        try:
            keywords = dict(zip(names, values[count:], strict=True))
            result_of(writer, returns_of(writer, self._function, values[:count], keywords))
        except USER_ERRORS as error:
            raise Refusal(error, []) from None
        name = "py_" + "".join(c if c.isascii() and c.isalnum() else "_" for c in self._function.__name__)
        source = with_headers(
            f'namespace py {{\n#include "prelude_python.h"\n{writer.includes()}{writer.functions()}\n'
            f'extern "C" __global__ void {name}({parameters.text()}) {{\n{writer.body()}}}\n}}\n'
        )
        if source not in self._kernels:
            self._kernels[source] = RawKernel(source, name, OPTIONS)
        return self._kernels[source]

    def _prepare(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> tuple[RawKernel, list[Any]]:
        values: list[Any] = []
        kinds = tuple([_flatten(argument, values) for argument in (*arguments, *keywords.values())])
        try:
            return self._translations.get((kinds, tuple(keywords)))[0], values
        except Refusal as refusal:
            raise refusal.for_user() from None

    def _launch(
        self, grid: Any, block: Any, shared_mem: Any, stream: Stream | None, /, *arguments: Any, **keywords: Any
    ) -> None:
        compiled, values = self._prepare(arguments, keywords)
        compiled(grid, block, (*values, shared_mem), shared_mem, stream)
