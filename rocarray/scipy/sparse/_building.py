"""Builds sparse matrices from diagonals, from blocks and from parts of others."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from rocarray import rocm
from rocarray._core.construction import ones, zeros
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import device_for
from rocarray._core.primitives.gather import compact
from rocarray._core.runtime.device import Device, current_device
from rocarray._routines.creation.ranges import arange
from rocarray._routines.manipulation.shape import broadcast_to
from rocarray.scipy.sparse._arguments import as_extents, is_scalar, is_scipys, on_device, read_shape, value_type
from rocarray.scipy.sparse._base import CLASSES, Stored, sparray
from rocarray.scipy.sparse._formats import coo_array
from rocarray.scipy.sparse._kernels import dense, take
from rocarray.scipy.sparse._patterns import Pairs, index_type

_FLOATING: Any = object()  # the default `dtype` of `diags`, which is not None's


def assemble(rows: ndarray, columns: ndarray, data: ndarray, shape: Sequence[int], is_array: bool) -> Any:
    """A COO array or matrix, from coordinates that are in range and that nothing else holds."""
    kind, (height, width) = CLASSES["coo", is_array], as_extents(shape)
    dtype = index_type(height, width, data.size, like=[rows, columns] if is_array else ())
    pattern = Pairs(dense(rows, dtype).ravel(), dense(columns, dtype).ravel(), (height, width))
    return kind.__new__(kind)._adopt(pattern, dense(data, value_type(data.dtype)).ravel(), False, len(shape))


def _is_array(value: object) -> bool:
    return isinstance(value, sparray) or (is_scipys(value) and type(value).__name__.endswith("_array"))


def _as_sparse(values: Sequence[Any]) -> list[Any]:
    """Operands as sparse ones on one device. None stays None."""
    device = device_for(*(value.data if isinstance(value, Stored) else value for value in values))
    with rocm.device(device):
        made = [
            value if value is None or isinstance(value, Stored) else coo_array([[value]] if is_scalar(value) else value)
            for value in values
        ]
    for other in made:
        if other is not None and other.device != device:
            raise ValueError(f"a sparse matrix on {device} cannot be used with one on {other.device}")
    return made


def _join(pieces: Sequence[tuple[ndarray, ndarray, ndarray]], dtype: Any, device: Device) -> list[ndarray]:
    if not pieces:
        return [zeros(0, kind, device=device) for kind in ("i", "i", dtype)]
    rows, columns, data = zip(*pieces, strict=True)
    return [concatenate(rows), concatenate(columns), concatenate([values.astype(dtype, copy=False) for values in data])]


def _banded(
    diagonals: Sequence[ndarray], offsets: Sequence[int], shape: tuple[int, ...], dtype: Any, device: Device
) -> Any:
    """A CSR array from the first elements of some diagonals, without their zeros."""
    if len(set(offsets)) < len(offsets):
        raise ValueError(f"the offsets {list(offsets)} contain duplicates")
    pieces = []
    for values, offset in zip(diagonals, offsets, strict=True):
        if values.size:
            steps = arange(values.size, dtype=index_type(*shape), device=device)
            pieces.append((steps + max(-offset, 0), steps + max(offset, 0), values))
    rows, columns, data = _join(pieces, value_type(dtype), device)
    result = assemble(rows, columns, data, shape, True).tocsr()
    result.eliminate_zeros()
    return result


def _as_matrix(array: Any, format: str | None) -> Any:
    return CLASSES[array.format, False](array).asformat(format)


def diags_array(
    diagonals: Any, /, *, offsets: Any = 0, shape: Any = None, format: str | None = None, dtype: Any = _FLOATING
) -> Any:
    """Return an array with these diagonals, as CSR by default. One of a single element is repeated.

    The type is a floating-point one unless `dtype` is given. None is that of the diagonals.
    """
    if is_scalar(offsets):
        if len(diagonals) and not is_scalar(diagonals[0]):
            raise ValueError("diags: there are several diagonals, but one offset")
        diagonals, offsets = [diagonals], [offsets]
    offsets, diagonals = [operator.index(offset) for offset in offsets], list(diagonals)
    if len(diagonals) != len(offsets):
        raise ValueError(f"diags: there are {len(diagonals)} diagonals, but {len(offsets)} offsets")
    device = device_for(*diagonals)
    given = [on_device(diagonal, device) for diagonal in diagonals]
    if not given or any(values.ndim > 1 for values in given):
        raise ValueError("diags: there must be diagonals, and each must be a scalar or 1-D")
    shape = read_shape((given[0].size + abs(offsets[0]),) * 2 if shape is None else shape, (2,))
    if dtype is None or dtype is _FLOATING:
        promote: Any = numpy.result_type if dtype is None else numpy.common_type
        dtype = promote(*(numpy.empty(0, values.dtype) for values in given))
    bands = []
    for values, offset in zip(given, offsets, strict=True):
        length = min(shape[0] + offset, shape[1] - offset, *shape)
        if length < 0:
            raise ValueError(f"diags: the offset {offset} is out of bounds for the shape {shape}")
        if values.size < length and values.size != 1:
            raise ValueError(f"diags: the diagonal at offset {offset} has {values.size} elements, but needs {length}")
        bands.append(broadcast_to(values.reshape(-1)[:length], (length,)))
    return _banded(bands, offsets, shape, dtype, device).asformat(format)


def diags(
    diagonals: Any, offsets: Any = 0, shape: Any = None, format: str | None = None, dtype: Any = _FLOATING
) -> Any:
    """Like `diags_array`, but return a matrix."""
    return _as_matrix(diags_array(diagonals, offsets=offsets, shape=shape, dtype=dtype), format)


def spdiags(data: Any, diags: Any, m: Any = None, n: int | None = None, format: str | None = None) -> Any:
    """Return a matrix whose column `j` has `data[k, j]` on the diagonal `diags[k]`, as CSR by default."""
    device = device_for(data, *(data if isinstance(data, list | tuple) else ()))
    data, offsets = on_device(data, device), [diags] if is_scalar(diags) else diags
    data, offsets = data[None] if data.ndim == 1 else data, [operator.index(offset) for offset in offsets]
    if data.ndim != 2 or len(data) != len(offsets):
        raise ValueError(f"spdiags: data has the shape {data.shape}, but there are {len(offsets)} offsets")
    shape = read_shape((data.shape[1],) * 2 if m is None and n is None else m if n is None else (m, n), (2,))
    bands = [row[max(k, 0) : max(min(shape[0] + k, shape[1]), 0)] for row, k in zip(data, offsets, strict=True)]
    return _as_matrix(_banded(bands, offsets, shape, data.dtype, device), format)


def eye_array(m: int, n: int | None = None, *, k: int = 0, dtype: Any = float, format: str | None = None) -> Any:
    """Return an array with ones on the diagonal `k`, as CSR by default."""
    shape, k = read_shape((int(m), int(m if n is None else n)), (2,)), operator.index(k)
    length = min(shape[0] + k, shape[1] - k, *shape)
    if length < 0:
        raise ValueError(f"eye: the offset {k} is out of bounds for the shape {shape}")
    steps = arange(length, dtype=index_type(*shape), device=current_device())
    data = ones(length, value_type(dtype))
    return assemble(steps + max(-k, 0), steps + max(k, 0), data, shape, True).asformat(format or "csr")


def eye(m: int, n: int | None = None, k: int = 0, dtype: Any = float, format: str | None = None) -> Any:
    """Like `eye_array`, but return a matrix."""
    return _as_matrix(eye_array(m, n, k=k, dtype=dtype, format=format), None)


def identity(n: int, dtype: Any = "d", format: str | None = None) -> Any:
    """Return the identity matrix, as CSR by default."""
    return eye(n, dtype=dtype, format=format)


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    """Return the Kronecker product, as COO by default. It is an array if either operand is a sparse array."""
    left, right = _as_sparse([A, B])
    is_array = _is_array(A) or _is_array(B)
    shape = read_shape([a * b for a, b in zip(left._extents, right._extents, strict=True)], (2,))
    (*outer, scales), (*inner, values) = left._coordinates(), right._coordinates()
    dtype = index_type(*shape, like=outer)
    rows, columns = (
        coarse.astype(dtype)[:, None] * extent + fine.astype(dtype, copy=False)
        for coarse, fine, extent in zip(outer, inner, right._extents, strict=True)
    )
    shape = shape[1:] if is_array and left.ndim == right.ndim == 1 else shape
    return assemble(rows, columns, scales[:, None] * values, shape, is_array).asformat(format)


def kronsum(A: Any, B: Any, format: str | None = None) -> Any:
    """Return `kron(I, A) + kron(B, I)` for square matrices, as CSR by default."""
    left, right = _as_sparse([A, B])
    for name, matrix in (("A", left), ("B", right)):
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"kronsum: {name} is not square, but has the shape {matrix.shape}")
    with rocm.device(left.device):
        inner, outer = (
            eye_array(m.shape[0], dtype=numpy.promote_types(left.dtype, right.dtype)) for m in (left, right)
        )
    result = kron(outer, left) + kron(right, inner)
    return result.asformat(format) if _is_array(A) or _is_array(B) else _as_matrix(result, format)


def _place(blocks: Sequence[tuple[Any, int, int]], shape: tuple[int, int], dtype: Any, is_array: bool) -> Any:
    """The COO result of blocks, each with the row and the column of its corner."""
    if dtype is None:
        dtype = numpy.result_type(*(block.dtype for block, _, _ in blocks)) if blocks else float
    pieces = []
    for block, top, left in blocks:
        rows, columns, data = block._coordinates()
        kind = index_type(*shape, like=[rows])
        pieces.append((dense(rows, kind) + top, dense(columns, kind) + left, data))
    rows, columns, data = _join(pieces, value_type(dtype), current_device())
    return assemble(rows, columns, data, shape, is_array)


def _grid(name: str, blocks: Any, format: str | None, dtype: Any, is_array: bool = False) -> Any:
    if not all(isinstance(row, list | tuple | numpy.ndarray) for row in blocks) or len({*map(len, blocks)}) != 1:
        raise ValueError(f"{name}: blocks must be 2-D")
    given = [block for row in blocks for block in row]
    cells = {divmod(i, len(blocks[0])): block for i, block in enumerate(_as_sparse(given)) if block is not None}
    if not given:
        raise ValueError(f"{name}: there are no blocks")
    sizes: tuple[dict[int, int], ...] = ({}, {})
    for cell, block in cells.items():
        for axis, word in enumerate(("row", "column")):
            if sizes[axis].setdefault(cell[axis], block._extents[axis]) != block._extents[axis]:
                raise ValueError(
                    f"{name}: incompatible {word} dimensions: blocks[{cell[0]},{cell[1]}] has the shape {block.shape}, "
                    f"where {sizes[axis][cell[axis]]} {word}s are expected"
                )
    tops, lefts = (
        list(itertools.accumulate((known.get(i, 0) for i in range(count)), initial=0))
        for known, count in zip(sizes, (len(blocks), len(blocks[0])), strict=True)
    )
    if format is None and len(formats := {getattr(block, "format", None) for block in given}) == 1:
        format = formats.pop() if formats <= {"csr", "csc"} else None
    placed = [(block, tops[i], lefts[j]) for (i, j), block in cells.items()]
    return _place(placed, (tops[-1], lefts[-1]), dtype, is_array or any(map(_is_array, given))).asformat(format)


def block_array(blocks: Any, *, format: str | None = None, dtype: Any = None) -> Any:
    """Return an array from a grid of blocks, with None for zeros. It is COO, unless all are CSR or all are CSC."""
    return _grid("block_array", blocks, format, dtype, is_array=True)


def bmat(blocks: Any, format: str | None = None, dtype: Any = None) -> Any:
    """Like `block_array`, but return a matrix unless a block is a sparse array."""
    return _grid("bmat", blocks, format, dtype)


def hstack(blocks: Any, format: str | None = None, dtype: Any = None) -> Any:
    """Return the blocks side by side, as `bmat` would."""
    return _grid("hstack", [list(blocks)], format, dtype)


def vstack(blocks: Any, format: str | None = None, dtype: Any = None) -> Any:
    """Return the blocks one above another, as `bmat` would."""
    return _grid("vstack", [[block] for block in blocks], format, dtype)


def block_diag(mats: Any, format: str | None = None, dtype: Any = None) -> Any:
    """Return the matrices along the diagonal, as COO by default."""
    mats, placed, top, left = list(mats), [], 0, 0
    if not mats:
        raise ValueError("block_diag: there are no blocks")
    for block in _as_sparse(mats):
        placed.append((block, top, left))
        top, left = top + block._extents[0], left + block._extents[1]
    return _place(placed, (top, left), dtype, any(map(_is_array, mats))).asformat(format)


def _triangle(A: Any, compare: Callable[[ndarray, int], ndarray], k: int, format: str | None) -> Any:
    [matrix] = _as_sparse([A])
    rows, columns, data = matrix._coordinates()
    places = compact(compare(columns - rows, operator.index(k)))
    kept = take(rows, places), take(columns, places), take(data, places)
    return assemble(*kept, matrix._extents, _is_array(A)).asformat(format)


def tril(A: Any, k: int = 0, format: str | None = None) -> Any:
    """Return the entries on and below the diagonal `k`, as COO by default."""
    return _triangle(A, operator.le, k, format)


def triu(A: Any, k: int = 0, format: str | None = None) -> Any:
    """Return the entries on and above the diagonal `k`, as COO by default."""
    return _triangle(A, operator.ge, k, format)


def find(A: Any) -> tuple[ndarray, ndarray, ndarray]:
    """Return the rows, the columns and the values of the nonzero elements, row by row."""
    pattern, data = _as_sparse([A])[0]._rows()
    (rows, columns), places = pattern.pairs(), compact(data != 0)
    return take(rows, places), take(columns, places), take(data, places)
