"""Makes a ufunc that NumPy does not have, and chooses among its loops as NumPy does for SciPy's."""

from typing import Any

import numpy

from rocarray._core import foreign
from rocarray._core.codegen.op import Op
from rocarray._core.codegen.ops import FURTHER_OPS
from rocarray._core.dtypes import device_dtype, dtype_kind
from rocarray._core.ufuncs import promotion
from rocarray._core.ufuncs.ufunc import new_ufunc, ufunc

_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def _rank(operand: Any) -> int:
    return _RANKS[dtype_kind(numpy.dtype(operand))]


class _Model:
    """What `promotion` asks of one of NumPy's ufuncs. A type among the operands stands for a Python scalar."""

    def __init__(self, op: Op, summary: str) -> None:
        self.__name__, self.__doc__ = op.name, f"{op.name}\n\n{summary}"
        self._nin = op.nin
        self._loops = [numpy.dtype(signature[0]) for signature in op.types]  # each has a single type

    def resolve_dtypes(
        self, dtypes: tuple[Any, ...], *, signature: Any = None, casting: Any = None, reduction: bool = False
    ) -> tuple[numpy.dtype, ...]:
        """Return the types of the first loop that holds all the inputs, or of the one that `signature` names."""
        name, casting = self.__name__, casting or "same_kind"
        if len(dtypes) != self._nin + 1:
            raise TypeError(f"{name}: resolve_dtypes takes {self._nin + 1} dtypes, not {len(dtypes)}")
        *inputs, out = (dtypes[1], dtypes[1], dtypes[0]) if reduction else dtypes
        strongest = max((_rank(each) for each in inputs if not isinstance(each, type)), default=-1)
        if all(_rank(each) <= strongest for each in inputs):  # then Python's scalars adapt
            inputs = [each for each in inputs if not isinstance(each, type)]

        if named := self._named(signature):
            fitting = [loop for loop in self._loops if named == {loop}]
        else:
            fitting = [loop for loop in self._loops if all(numpy.can_cast(each, loop) for each in inputs)]
        if not fitting:
            wanted = ", ".join(str(numpy.dtype(each)) for each in named or inputs)
            raise TypeError(f"{name} is not supported for {wanted}: it computes in {', '.join(map(str, self._loops))}")
        loop = fitting[0]
        for source, target in [*((each, loop) for each in inputs), *([] if out is None else [(loop, out)])]:
            if not numpy.can_cast(source, target, casting):
                raise TypeError(f"{name}: cannot cast {numpy.dtype(source)} to {target} with casting rule {casting!r}")
        return (loop,) * len(dtypes)

    def _named(self, signature: Any) -> set[numpy.dtype]:
        parts = signature.replace("->", "") if isinstance(signature, str) else signature
        if parts is not None and len(parts) != self._nin + 1:
            raise ValueError(f"{self.__name__}: the signature must have {self._nin + 1} types, not {signature!r}")
        return {device_dtype(part) for part in parts or () if part is not None}


def define(family: str, name: str, chars: str, summary: str, *, nin: int = 1, cost: int = 60) -> ufunc:
    """Complex loops compute in complex128, and those whose C++ function takes only f64 in float64."""
    names = "ab"[:nin]
    bodies = {
        "fd": f"special::{family}::{name}({', '.join(names)})",
        "FD": f"special::complex::{name}({', '.join(f'cast<c128>({each})' for each in names)})",
    }
    op = FURTHER_OPS[name] = Op(name, " ".join(f"{char * nin}->{char}" for char in chars), bodies, cost=cost)
    promotion.FURTHER_MODELS[name] = _Model(op, summary)
    function = foreign.OUR_UFUNCS[promotion.model(name)] = new_ufunc(name, "rocarray.scipy.special", "scipy.special")
    return function
