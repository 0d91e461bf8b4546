"""ElementwiseKernel and ReductionKernel."""

import copyreg
import re
from collections.abc import Iterable
from typing import Any

from rocarray._core.drivers.errors import CompileError
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.module import toolchain
from rocarray._core.user_kernels.checks import PICKLE_FORMAT, check_pickle, text, texts
from rocarray._core.user_kernels.launch import Function
from rocarray._core.user_kernels.loaded import LoadedModule, Source, load
from rocarray._core.user_kernels.templates import fusing, parameters, sources
from rocarray._core.user_kernels.templates.elementwise_call import ElementwiseCaller
from rocarray._core.user_kernels.templates.reduction_call import ReductionCaller
from rocarray._core.window.operation import Operation, operation

__all__ = ["ElementwiseKernel", "ReductionKernel"]

_OF_THREADS = re.compile(  # what only a body that is run as GPU threads can use
    r"threadIdx|blockIdx|blockDim|gridDim|CUPY_FOR|cooperative_groups|__shared__|__activemask|__lane_id|"
    r"__(sync|shfl|ballot|any|all|uni|match|reduce)\w*"
)
_REDUCTION_INDICES = ("_i", "_j", "_J")


class _Described:
    """What the two kernels share: a description from which they can be made again, and its compiled forms."""

    name: str
    options: tuple[str, ...]
    _arguments: dict[str, Any]
    _cached_codes: dict[bytes, str]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self),), (PICKLE_FORMAT, self._arguments)  # type: ignore[attr-defined]

    def _load(self, source: str, codes: bytes, device: Device, *others: str) -> tuple[Function, LoadedModule]:
        symbol = sources.symbol(self.name)
        try:
            module = load(Source(source, self.options, (symbol, *others)), device)
        except CompileError as error:
            types = ", ".join(map(parameters.dtype_name, codes))
            raise CompileError(f"{self.name} does not compile for ({types}). {error}") from None
        self._cached_codes.setdefault(codes, source)
        function = module.function(symbol)
        function.name = self.name
        return function, module


class ElementwiseKernel(_Described, ElementwiseCaller):
    """A kernel that runs `operation`, a fragment of CUDA C++, for each element of its broadcast arguments.

    `in_params` and `out_params` read like ``"T x, float32 y, raw T table"``. A type is a dtype's name, or a letter that
    stands for the dtype of the arrays given for it. A `raw` array is not broadcast, and the body indexes it itself. `i`
    is the element's number in C order, and ``_ind.size()`` the number of elements. Unless `reduce_dims` is false, axes
    are merged where the strides allow, which shows in ``_ind.get()``.

    `preamble` goes before the kernel, and `loop_prep` and `after_loop` around each thread's element. `options` are as
    for `RawKernel`.

    ``kernel(*inputs, *outputs, size=None, block_size=128, stream=None)`` makes the outputs unless they are given, and
    returns them: one by itself unless `return_tuple` is set, and None with `no_return`. `size` is the number of
    elements where every array is raw.
    """

    __module__ = "rocarray"

    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        options: Iterable[str] = (),
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        self.__name__ = parameters.check_name(text(name, "name"))
        lists = {"in_params": text(in_params, "in_params"), "out_params": text(out_params, "out_params")}
        code = {"preamble": preamble, "loop_prep": loop_prep, "operation": operation, "after_loop": after_loop}
        self.in_params, self.out_params = parameters.parse(name, in_params, out_params, ("i", "_ind"))
        self.operation, self.preamble, self.options = operation, preamble, texts(options, "options")
        self._kernel = sources.Elementwise(
            name, self.in_params + self.out_params, *(text(value, label) for label, value in code.items())
        )
        switches = {"reduce_dims": bool(reduce_dims), "no_return": bool(no_return), "return_tuple": bool(return_tuple)}
        self._arguments = {**lists, **code, **switches, "name": name, "options": self.options}
        self._cached_codes = {}
        ElementwiseCaller.__init__(self, name, self.in_params, self.out_params, **switches)

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        check_pickle(state[0])
        ElementwiseKernel.__init__(self, **state[1])

    def _instantiate(self, device: Device, kinds: bytes) -> tuple[bytes, Operation | None]:
        codes = parameters.decide_types(self.name, self._kernel.parameters, kinds)
        loop = fusing.as_loop(self._kernel, self.nin, codes, self.options)
        if loop is None or loop.user is None or not fusing.can_run(loop, *toolchain(device), str(device)):
            return codes, None
        self._cached_codes.setdefault(codes, loop.user.text)
        return codes, operation(loop)

    def _compile(self, device: Device, codes: bytes, layout: bytes) -> tuple[Function, bool]:
        """Also whether each block is one thread that loops over a span of elements."""
        kernel = self._kernel
        names = sources.names_in((kernel.preamble, kernel.loop_prep, kernel.operation, kernel.after_loop), self.options)
        in_spans = device.kind == "cpu" and not any(map(_OF_THREADS.fullmatch, names))
        return self._load(sources.elementwise(kernel, codes, layout, names, in_spans), codes, device)[0], in_spans


class ReductionKernel(_Described, ReductionCaller):
    """A kernel that reduces its broadcast inputs along some axes. The expressions are CUDA C++.

    The parameters are as for `ElementwiseKernel`. `map_expr` gives each element's value as a `reduce_type`, by default
    the first output's type. `reduce_expr` combines two such values, `a` and `b`, in any order and grouping, starting
    from `identity`, which may be None. `post_map_expr` assigns the outputs from the result, `a`. ``_in_ind.size()`` is
    the number of elements, and ``_out_ind.size()`` that of results.

    ``kernel(*inputs, *outputs, out=None, axis=None, keepdims=False, stream=None)`` makes the outputs unless they are
    given, and returns the one, or a tuple of several.
    """

    __module__ = "rocarray"

    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: object,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Iterable[str] = (),
    ) -> None:
        self.__name__ = parameters.check_name(text(name, "name"))
        lists = {"in_params": text(in_params, "in_params"), "out_params": text(out_params, "out_params")}
        taken = ("_in_ind", "_out_ind", *_REDUCTION_INDICES)
        self.in_params, self.out_params = parameters.parse(name, in_params, out_params, taken)
        if not self.in_params or not self.out_params:
            raise ValueError(f"{name}: a reduction needs an input and an output")
        self.map_expr, self.reduce_expr, self.post_map_expr = map_expr, reduce_expr, post_map_expr
        self.identity = "" if identity is None else str(int(identity) if isinstance(identity, bool) else identity)
        self.reduce_type = self.out_params[0].ctype if reduce_type is None else reduce_type
        self.preamble, self.options = preamble, texts(options, "options")
        code = {label: text(getattr(self, label), label) for label in sources.Reduction._fields[3:]}
        self._kernel = sources.Reduction(name, self.in_params + self.out_params, len(self.in_params), **code)
        self._arguments = {**lists, **code, "name": name, "reduce_dims": bool(reduce_dims), "options": self.options}
        self._cached_codes = {}
        reads_indices = bool(re.search(r"\b_[ijJ]\b|_ind\s*\.\s*get\b", "\n".join((*code.values(), *self.options))))
        ReductionCaller.__init__(
            self, name, self.in_params, self.out_params, reduce_dims, bool(self.identity), reads_indices
        )

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        check_pickle(state[0])
        ReductionKernel.__init__(self, **state[1])

    def _instantiate(self, device: Device, kinds: bytes) -> tuple[bytes, None]:
        return parameters.decide_types(self.name, self._kernel.parameters, kinds), None

    def _compile(self, device: Device, codes: bytes, layout: bytes) -> tuple[Function, int]:
        """Also the size of the running value."""
        source = sources.reduction(self._kernel, codes, layout, sources.names_in(self._kernel[3:], self.options))
        function, module = self._load(source, codes, device, sources.STATE_PROBE)
        return function, module.program.entries[sources.STATE_PROBE].parameters[0].size
