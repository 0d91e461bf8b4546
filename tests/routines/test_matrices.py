"""Diagonals, triangles and coordinate grids."""

from support import ONE_OF_EACH_KIND, cpu_only, like_numpy


@like_numpy(dtypes=ONE_OF_EACH_KIND, raises=False)
def test_eye_and_tri(xp, dtype):
    shifted = [make(3, 5, k, dtype) for make in (xp.eye, xp.tri) for k in (-4, -1, 0, 2, 9)]
    return shifted, xp.identity(67, dtype), xp.eye(0, dtype=dtype)


@like_numpy(raises=False)
def test_defaults_and_order(xp):
    return xp.eye(2), xp.eye(3, 4, 1, order="F"), xp.tri(3), xp.identity(1), xp.tri(-1)


@like_numpy(layouts=["C", "F"], raises=False, shape=[(4,), (3, 5), (2, 4, 3)])
def test_triangles(xp, sample, shape):
    a = sample(shape, special=True)
    return [part(a, k) for part in (xp.tril, xp.triu) for k in (-1, 0, 2)]


@like_numpy(layouts=["C", "reversed"], raises=False)
def test_diag_both_ways(xp, sample):
    vector, matrix = sample(3), sample((3, 5))
    return [xp.diag(a, k) for a in (vector, matrix) for k in (-4, -1, 0, 2, 6)], xp.diag(matrix).flags.writeable


@like_numpy(layouts=["C", "F"], raises=False)
def test_diagflat(xp, sample):
    return xp.diagflat(sample((2, 3)), -1), xp.diagflat(2.0), xp.diagflat([])


@like_numpy(raises=False, indexing=["xy", "ij"], sparse=[False, True])
def test_meshgrid(xp, sample, indexing, sparse):
    vectors = sample(2), sample(3, "int64"), [1.5, 2.5, 3.5, 4.5]
    options = {"indexing": indexing, "sparse": sparse}
    return [list(xp.meshgrid(*vectors[:count], copy=copy, **options)) for count in range(4) for copy in (True, False)]


@like_numpy(raises=False, shape=[(), (4,), (2, 3), (2, 0), (2, 1, 3)])
def test_indices(xp, shape):
    return xp.indices(shape), xp.indices(shape, "float64", sparse=True)


@like_numpy(raises=False)
def test_fromfunction(xp):
    return xp.fromfunction(lambda i, j, scale: scale * i + j, (3, 4), scale=10)


@cpu_only
@like_numpy(
    raises=True, call=[("eye", -1), ("eye", 2.0), ("diag", 1), ("diag", [[[1]]]), ("tril", 1), ("indices", [-1])]
)
def test_bad_arguments_are_refused(xp, call):
    return getattr(xp, call[0])(*call[1:])
