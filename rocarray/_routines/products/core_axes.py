"""How the products that are generalized ufuncs in NumPy read their arguments."""

from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core import foreign, views, wrapping
from rocarray._core.axes import inverse_order
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import device_dtype, is_bfloat16, type_code
from rocarray._core.layout import normalize_axes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_target, deliver, device_for, single_output, warn_of_lost_imaginary_part
from rocarray._core.subclassing import any_derived

_KEYWORDS = frozenset(("dtype", "signature", "casting", "order", "subok", "axes", "axis", "keepdims"))
Ranks = tuple[int, int, int]  # how many core axes the two inputs and the output have


class Generalized:
    """A product of two stacks. `compute(a, b, code, out, order)` gets arrays whose core axes are their last.

    `ranks` is None if they follow from the operands, as in `matmul`.
    """

    def __init__(self, name: str, ranks: Ranks | None, compute: Callable[..., Any]) -> None:
        self.name, self.ranks, self.compute = name, ranks, compute
        self.model: numpy.ufunc = getattr(numpy, name, numpy.matmul)  # older NumPy lacks some; all have the same types

    def __call__(self, x1: Any, x2: Any, out: Any, keywords: dict[str, Any]) -> Any:
        if not keywords and type(x1) is type(x2) is ndarray and self._is_plain(x1, x2, out):
            self._check_extents(x1, x2)
            result = self.compute(x1, x2, -1, out, "K")
            return result if out is None else out
        out = single_output(self.name, out)
        if self.model.__name__ == self.name and (owners := foreign.claimants((x1, x2, out))):
            keywords = keywords if out is None else {**keywords, "out": (out,)}
            return foreign.delegate(owners, self.model, "__call__", (x1, x2), keywords)
        if out is Ellipsis:
            result = self(x1, x2, None, keywords)
            return result if result.ndim else result.reshape(1).copy().reshape(())
        if unknown := keywords.keys() - _KEYWORDS:
            raise TypeError(f"{self.name}() got an unexpected keyword argument {min(unknown)!r}")
        device = device_for(x1, x2, out)
        target = None if out is None else as_target(out, device)
        result = self.on_arrays(as_operand(x1, device), as_operand(x2, device), target, keywords)
        result = result if target is None else deliver(target, out)
        if not any_derived((x1, x2, out)):
            return result
        ufunc = foreign.OUR_UFUNCS[self.model]
        return wrapping.wrap_call(ufunc, (x1, x2), (out,), result, keywords.get("subok", True))

    def _is_plain(self, a: ndarray, b: ndarray, out: Any) -> bool:
        """Whether the operands have their core axes, and `out` needs no cast."""
        if self.ranks and (a.ndim < self.ranks[0] or b.ndim < self.ranks[1]):
            return False
        return out is None or (type(out) is ndarray and out.dtype == a.dtype == b.dtype)

    def on_arrays(self, a: Any, b: Any, out: Any, keywords: dict[str, Any]) -> Any:
        """Compute the product of two arrays on one device, giving no operand a say."""
        code = self._type_code(a, b, out, keywords)
        order = result_order(self.name, keywords.get("order"), a, b)
        ranks = self.ranks or (min(a.ndim, 2), min(b.ndim, 2), (a.ndim > 1) + (b.ndim > 1))
        if a.ndim < ranks[0] or b.ndim < ranks[1]:
            raise ValueError(
                f"{self.name}: operands of shapes {a.shape} and {b.shape} do not have enough dimensions: "
                f"they need at least {ranks[0]} and {ranks[1]}"
            )
        axes, keepdims = self._axes(keywords, ranks)
        if axes is None:
            self._check_extents(a, b)
            return self.compute(a, b, code, out, order)

        a, b = (views.transpose(x, self._core_last(x.ndim, axes[i], ranks[i])) for i, x in enumerate((a, b)))
        self._check_extents(a, b)
        if out is not None:
            out = views.transpose(out, self._core_last(out.ndim, axes[2], ranks[2] + keepdims))
            return self.compute(a, b, code, views.squeeze(out, -1) if keepdims else out, order)
        result = self.compute(a, b, code, None, order)
        if keepdims:
            result = views.expand_dims(result, -1) if result.ndim else result.reshape(1).copy()
        permutation = self._core_last(result.ndim, axes[2], ranks[2] + keepdims)
        if result.ndim < 2:
            return result
        return views.transpose(result, inverse_order(permutation))

    def _type_code(self, a: Any, b: Any, out: Any, keywords: dict[str, Any]) -> int:
        dtype, signature = keywords.get("dtype"), keywords.get("signature")
        if dtype is not None and signature is not None:
            raise TypeError(f"{self.name}: cannot specify both 'signature' and 'dtype'")
        wanted = () if dtype is None else (device_dtype(dtype),)
        # NumPy's products have no loop for bfloat16. Its `multiply` has one, and otherwise the same types.
        model = numpy.multiply if any(map(is_bfloat16, (a.dtype, b.dtype, *wanted))) else self.model
        loop = model.resolve_dtypes(
            (a.dtype, b.dtype, None if out is None else out.dtype),
            signature=signature or (None, None, dtype),
            casting=keywords.get("casting", "same_kind"),
        )
        code, out_code = type_code(loop[2]), None if out is None else type_code(out.dtype)
        warn_of_lost_imaginary_part((type_code(a.dtype), type_code(b.dtype), code), (code, code, out_code))
        return code

    def _axes(self, keywords: dict[str, Any], ranks: Ranks) -> tuple[list[Any] | None, bool]:
        """Read `axes`, `axis` and `keepdims`, as an entry for each array or else None, and the last of them."""
        keepdims = keywords.get("keepdims", False)
        gives_scalars = self.ranks == (1, 1, 0)
        for keyword in ("axis", "keepdims"):
            if keyword in keywords and not gives_scalars:
                raise TypeError(f"{self.name} takes no {keyword}, since its result has core dimensions")
        if not isinstance(keepdims, bool):
            raise TypeError(f"{self.name}: 'keepdims' must be a boolean")
        if "axes" not in keywords:
            if "axis" not in keywords and not keepdims:
                return None, False
            axis = (keywords.get("axis", -1),)
            return [axis, axis, axis if keepdims else ()], keepdims
        axes = keywords["axes"]
        if "axis" in keywords:
            raise TypeError(f"{self.name}: cannot specify both 'axis' and 'axes'")
        if not isinstance(axes, list):
            raise TypeError(f"{self.name}: axes should be a list")
        if len(axes) == 2 and gives_scalars:
            axes = [*axes, (-1,) if keepdims else ()]
        if len(axes) != len(ranks):
            raise ValueError(f"{self.name}: axes should have an entry for each of the two inputs and the output")
        return axes, keepdims

    def _core_last(self, rank: int, entry: Any, core_rank: int) -> list[int]:
        """The order of axes that puts those in one entry of `axes=` last."""
        core = normalize_axes(entry, rank)
        if len(core) != core_rank:
            raise numpy.exceptions.AxisError(
                f"{self.name}: an operand has {core_rank} core dimensions, but axes gives {entry}"
            )
        return [*(axis for axis in range(rank) if axis not in core), *core]

    def _check_extents(self, a: Any, b: Any) -> None:
        if self.ranks and a.shape[-1] != b.shape[-self.ranks[1]]:
            raise ValueError(
                f"{self.name}: mismatch in the core dimension "
                f"(size {b.shape[-self.ranks[1]]} is different from {a.shape[-1]})"
            )


def result_order(name: str, order: Any, *arrays: Any) -> str:
    """Read `order` as "C", "F" or "K"."""
    if not isinstance(order, str | None):
        raise TypeError(f"{name}: order must be str, not {type(order).__name__}")
    letter = "K" if order is None else order.upper()
    if letter not in ("C", "F", "A", "K"):
        raise ValueError(f"{name}: order must be one of 'C', 'F', 'A', or 'K' (got {order!r})")
    if letter == "A":
        return "F" if all(array.flags.f_contiguous for array in arrays) else "C"
    return letter
