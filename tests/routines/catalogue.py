"""One call of every public routine, which NumPy can make too.

Each line has names, then an expression in which `f` is each of them in turn. `operands` has the other variables.
"""

import functools
import io
import pickle
import tempfile

import numpy
from support import Sampler

import rocarray

_FAMILIES = {"polynomial": "poly", "chebyshev": "cheb", "legendre": "leg", "laguerre": "lag", "hermite": "herm"}
_FAMILIES["hermite_e"] = "herme"

_TOP = """
    all any amax amin max min argmax argmin sum prod mean std var ptp median average count_nonzero | f(v), f(m, axis=0)
    nanmax nanmin nanargmax nanargmin nansum nanprod nanmean nanstd nanvar nanmedian | f(v), f(m, axis=0)
    cumsum cumprod nancumsum nancumprod cumulative_sum cumulative_prod sort diff flip trapezoid | f(v), f(m, axis=0)
    gradient unwrap | f(v), f(m, axis=0)
    argsort | f(v, stable=True)
    angle around round fix real imag i0 sinc nan_to_num isneginf isposinf iscomplex isreal real_if_close | f(v)
    array asarray asanyarray asarray_chkfinite ascontiguousarray asfortranarray copy require from_dlpack | f(m)
    atleast_1d atleast_2d atleast_3d ravel squeeze transpose permute_dims zeros_like ones_like | f(m)
    argwhere flatnonzero nonzero ediff1d sort_complex trim_zeros diagflat vander unique | f(v)
    roots | xp.sort(abs(f(v)))
    unique_all unique_counts unique_inverse | tuple(f(v))
    unique_values | xp.sort(f(v))
    iscomplexobj isrealobj isfortran isscalar iterable ndim shape size result_type common_type min_scalar_type | f(m)
    diag diagonal trace tril triu fliplr flipud rot90 matrix_transpose unstack cov corrcoef | f(m)
    diag_indices_from tril_indices_from triu_indices_from | f(m)
    allclose isclose array_equal array_equiv append convolve correlate dot inner vdot outer kron | f(v, w)
    intersect1d union1d setdiff1d setxor1d isin meshgrid broadcast_arrays may_share_memory shares_memory | f(v, w)
    polyadd polysub polymul polydiv | f(v, w)
    matmul vecdot matvec vecmat tensordot | f(m, m.T)
    concatenate concat stack hstack vstack dstack column_stack row_stack block lexsort | f([v, w])
    split array_split hsplit vsplit dsplit expand_dims repeat roll tile rollaxis | f(t, 2)
    pad | [f(v, 70, mode) for mode in ("constant", "edge", "reflect", "wrap", "mean", "median", "linear_ramp")]
    partition | f(v, 0)[0]
    argpartition | v[f(v, 0)[0]]
    moveaxis swapaxes | f(t, 0, 2)
    reshape resize | f(v, (4, -(-v.size // 4)))
    broadcast_to | f(v, (2, *v.shape))
    astype can_cast | f(v, xp.complex64)
    full_like | f(m, 3)
    empty_like | form(f(m))
    finfo | float(f(v.dtype).eps)
    iinfo | f(i.dtype).max
    mintypecode | f([v.dtype.char])
    quantile nanquantile percentile nanpercentile | f(v, 0.3), f(m, x, axis=0)
    clip | f(v, w, w + 1)
    where | f(k, v, w), f(k)
    compress extract | f(k, v)
    select | f([k], [v], w)
    choose | f(i % 2, [v, w])
    take delete | f(v, i)
    take_along_axis | f(v, i, 0)
    insert | f(v, i, w)
    put | f(v, i, w), v
    put_along_axis | f(v, i, w, 0), v
    place putmask | f(v, k, w), v
    copyto | f(v, w, where=k), v
    fill_diagonal | f(m, v), m
    searchsorted | f(xp.sort(w), v)
    digitize | f(v, xp.sort(x))
    interp | f(v, xp.sort(x), w)
    bincount | f(i), f(i, v)
    histogram histogram_bin_edges | f(v, "scott"), f(v, xp.sort(x))
    histogram2d | f(v, w)
    histogramdd | f(m[:, :2], 3)
    cross | f(m[:, :3], m[:, 3:6])
    einsum | f("ij,kj->ik", m, m), f("i,i,i", v, v, w)
    einsum_path | f("ij,jk,kl", m, m, m)[0]
    packbits | f(k)
    unpackbits | f(i.astype("uint8"))
    ix_ | f(i, i)
    unravel_index | f(i, (8, 8))
    ravel_multi_index | f((i, i), (64, 64))
    linspace logspace geomspace | f(x, x + 1, 4)
    piecewise | f(v, [k], [xp.square, 1])
    apply_along_axis | f(xp.sum, 0, m)
    apply_over_axes | f(xp.sum, t, [0, 2])
    fromfunction | f(xp.add, (8, 8))
    mask_indices | f(8, xp.triu)
    arange zeros ones eye identity tri diag_indices tril_indices triu_indices | f(64)
    bartlett blackman hamming hanning | f(64)
    empty ndarray | form(f(64))
    full kaiser | f(64, 3)
    indices | f((8, 8))
    frombuffer | f(bytes(range(64)), "uint8")
    fromiter | f(range(64), float)
    fromstring | f("1 2 3", sep=" ")
    loadtxt genfromtxt | f(["1 2", "3 4"])
    load | f(saved(numpy.save, numpy.arange(64)))
    fromfile | f(saved(numpy.ndarray.tofile, numpy.arange(64), first=False), int)
    broadcast | f(m, m[:1]).shape
    flatiter | isinstance(m.flat, f), m.flat[i]
    r_ c_ | f[v, w]
    mgrid ogrid | tuple(f[:8, 0:1:8j])
    polyval | f(w, v)
    polyder polyint poly | f(v)
    polyfit | f(v, w, 2)
    poly1d | xp.square(f(v) * f(w)), f(v)(w)
    base_repr binary_repr | f(i[0])
    format_float_positional format_float_scientific | f(v[0])
    geterr seterr | f()
    get_include | f().endswith("include")
    errstate | f(all="ignore")(xp.divide)(v, 0)
    array2string array_repr array_str | f(v)
    save savetxt savez savez_compressed | len(saved(f, v).read())
    ndenumerate | [*f(v)]
    vectorize | f(float.hex)(v)
"""
_METHODS = """
    all any argmax argmin max min mean prod std sum var cumsum cumprod | f(v), f(m, axis=0)
    conj conjugate copy diagonal flatten nonzero ravel round squeeze trace transpose byteswap | f(m)
    argsort | f(v, stable=True)
    argpartition | v[f(v, 0)[0]]
    partition | f(v, 0), v[0]
    sort | f(v), v
    astype view getfield | f(v, "uint8")
    setfield | f(v, 1, "uint8"), v
    choose | f(i % 2, [v, w])
    clip | f(v, w, w + 1)
    compress | f(v, k)
    dot | f(v, w)
    fill | f(v, w[0]), v
    item | f(v, 0)
    put | f(v, i, w), v
    repeat take | f(v, i)
    reshape | f(v, -1, 1)
    resize | f(copied := v.copy(), 90, refcheck=False), copied
    searchsorted | f(xp.sort(w), v)
    setflags | f(v, write=False), v.flags.writeable
    swapaxes | f(t, 0, 2)
    to_device | f(v, v.device)
    tolist tobytes | f(v)
    dumps | pickle.loads(f(v))
    dump | pickle.load(saved(f, v, first=False))
    tofile | saved(f, v, first=False).read()
"""
_UFUNC_METHODS = """
    reduce accumulate | f(xp.add, m), f(xp.subtract, m)
    outer | f(xp.add, v, w)
    reduceat | f(xp.add, v, [0, 9])
    at | f(xp.add, v, i, w), v
    resolve_dtypes | f(xp.add, (v.dtype, int, None))
"""
_LINALG = """
    cholesky cond det eigvalsh inv pinv svdvals norm matrix_norm vector_norm trace diagonal matrix_transpose | f(s)
    slogdet | tuple(f(s))
    matrix_rank | int(f(s))
    eigh qr svd | [abs(part) for part in f(s)]
    eig | xp.sort(f(s)[0].real)
    eigvals | xp.sort(f(s).real)
    solve matmul tensordot vecdot | f(s, m)
    lstsq | f(s, m)[0]
    matrix_power | f(s, -3)
    multi_dot | f([m, s, m])
    outer | f(v, w)
    cross | f(m[:, :3], m[:, 3:6])
    tensorinv | f(s.reshape(2, 4, 8))
    tensorsolve | f(s.reshape(8, 2, 4), m[0])
"""
_FFT = """
    fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn fftshift ifftshift | f(m)
    fftfreq rfftfreq | f(64)
"""
_DISTRIBUTIONS = """
    chisquare exponential geometric logseries pareto poisson power rayleigh standard_gamma standard_t | form(f(x))
    weibull dirichlet permutation | form(f(x))
    beta f gamma gumbel laplace logistic lognormal negative_binomial noncentral_chisquare normal | form(f(x, x))
    uniform vonmises wald | form(f(x, x + 1))
    noncentral_f triangular | form(f(x, x + 1, x + 2))
    random standard_cauchy standard_exponential standard_normal | form(f(64))
    zipf | form(f(x + 2))
    binomial | form(f(i, x))
    hypergeometric | form(f(i + 1, i + 1, 1))
    multinomial | form(f(9, x / 100))
    multivariate_normal | form(f(m[0], s))
    choice | form(f(v, 64, p=x / x.sum()))
    shuffle | f(v), xp.sort(v)
    bytes | len(f(512))
"""
_LEGACY = """
    rand randn random_sample ranf sample | form(f(64))
    randint random_integers | form(f(i, 99))
"""
_GENERATOR = """
    integers | form(f(i, 99))
    permuted | xp.sort(f(v))
    multivariate_hypergeometric | form(f([3, 4], 2, 64))
    spawn | form(f(2)[0].random(64))
"""
_SEEDING = """
    default_rng RandomState | form(f(1).random(64))
    Generator Philox | form(xp.random.Generator(xp.random.Philox(1)).random(64))
    BitGenerator | isinstance(xp.random.Philox(1), f)
    seed | f(1)
    get_state set_state | xp.random.set_state(xp.random.get_state())
"""
_SERIES = """
    Xadd Xsub | f(v, w)
    Xmul | f(v, x[:2])
    Xdiv | f(v, xp.concatenate([w[2:], x[:1] + 1]))
    Xmulx Xder Xint Xtrim | f(v)
    Xpow | f(x[:3], 2)
    Xline | f(x[0], x[1])
    Xval | f(v, x[:4])
    Xval2d Xgrid2d | f(v, w, t[0])
    Xval3d Xgrid3d | f(v, w, v, t[:2, :2, :2])
    Xvalnd | f((v, w), t[0])
    Xvander | f(v, 3)
    Xvander2d | f(v, w, [1, 2])
    Xvander3d | f(v, w, v, [1, 1, 1])
    Xfit | f(v, w, 2)
    Xfromroots Xcompanion | f(x[:4])
    Xroots | xp.sort(abs(f(x[:4])))
"""
_ORTHOGONAL = """
    X2poly poly2X | f(x[:4])
    Xweight | f(x)
    Xgauss | f(20)
"""
_TABLES = {
    "": _TOP,
    "ndarray": _METHODS,
    "ufunc": _UFUNC_METHODS,
    "linalg": _LINALG,
    "fft": _FFT,
    "emath": "arccos arcsin arctanh log log2 log10 sqrt | f(v - 2) \n logn power | f(v, w)",
    "lib.stride_tricks": "as_strided | f(v, (2, 2), v.strides * 2) \n sliding_window_view | f(v, 3)",
    "testing": """
        assert_allclose assert_almost_equal assert_array_almost_equal assert_array_almost_equal_nulp | f(v, v)
        assert_array_equal assert_equal | f(v, v)
        assert_array_max_ulp | f(v, v).tolist()
        assert_array_less | f(x, x + 1)
        assert_approx_equal | f(v[0], v[0])
    """,
    "random": _DISTRIBUTIONS + _LEGACY + _SEEDING,
    "random.Generator": _DISTRIBUTIONS + _GENERATOR,
    "polynomial": "Polynomial Chebyshev Legendre Laguerre Hermite HermiteE | (f.fit(v, w, 2).deriv() + 1)(v)",
    "polynomial.polyutils": """
        trimseq trimcoef getdomain | f(v)
        as_series | f([v, w])
        mapparms | f(x[:2], x[2:4])
        mapdomain | f(v, x[:2], x[2:4])
        format_float | f(x[0])
    """,
    **{f"polynomial.{module}": (_SERIES + _ORTHOGONAL).replace("X", prefix) for module, prefix in _FAMILIES.items()},
}
_TABLES["polynomial.polynomial"] = _SERIES.replace("X", "poly") + "polyvalfromroots | f(v, x[:4])"
_TABLES["polynomial.chebyshev"] += "chebpts1 chebpts2 | f(64) \n chebinterpolate | f(xp.exp, 20)"

# What NumPy does not have, and so cannot call.
_OURS = {
    "": """
        Device | f(str(v.device))
        ElementwiseKernel | f("T x", "T y", "y = 2 * x", "twice")(v)
        ReductionKernel | f("T x", "T y", "x", "a + b", "y = a", "0", "total")(v)
        RawKernel | f(twice, "twice")((1,), (64,), (v,))
        RawModule | f(code=twice).get_function("twice")((1,), (64,), (v,))
        asnumpy | f(v)
        empty_pinned | f(64)
        from_numpy | f(numpy.ones(64))
        kernel | f(double)[1, 64](v)
        show_config | f("dicts")
    """,
    "ndarray": """
        clone cpu get numpy to_numpy | f(v)
        to | f(v, v.device)
        cuda rocm | f(v) if v.device.kind == f.__name__ else None
        is_integer | f(v[0])
    """,
}


def _read(tables):
    calls = {}
    for place, table in tables.items():
        for line in filter(str.strip, table.splitlines()):
            names, _, expression = line.partition("|")
            calls |= {f"{place}.{name}".lstrip("."): expression.strip() for name in names.split()}
    return calls


def _ufunc_calls():
    for name in rocarray.__all__:
        if isinstance(ufunc := getattr(rocarray, name), rocarray.ufunc) and ufunc.signature is None:
            whole = not any("d" in loop for loop in ufunc.types)
            second = "i" if name == "ldexp" else "w"
            yield name, f"f({', '.join(['i', 'i % 8'][: ufunc.nin] if whole else ['v', second][: ufunc.nin])})"


UFUNC_CALLS = dict(_ufunc_calls()) | {"ufunc": "isinstance(xp.add, f)"}
SHARED_CALLS = _read(_TABLES) | UFUNC_CALLS
CALLS = SHARED_CALLS | _read(_OURS)


def find(xp, path):
    return functools.reduce(getattr, filter(None, path.split(".")), xp)


def public_routines():
    """Everything public that can be called, by its path, other than what is NumPy's own or controls devices."""
    found, places = {}, ["", "ndarray", "ufunc", "random.Generator"]
    for place in places:
        owner = find(rocarray, place)
        for name in getattr(owner, "__all__", None) or dir(owner):
            value, path = getattr(owner, name), f"{place}.{name}".lstrip(".")
            home = getattr(value, "__name__" if isinstance(value, type(numpy)) else "__module__", None) or ""
            if name.startswith("_") or path in ("rocm", "cuda") or home.startswith(("numpy", "builtins", "ml_dtypes")):
                continue
            if isinstance(value, type(numpy)):
                places.append(path)
            elif callable(value) or type(value).__module__.startswith("rocarray"):
                has_aliases = place.startswith(("polynomial", "emath", "lib.scimath"))
                found.setdefault(id(value) if has_aliases else path, (path, value))
    return dict(found.values())


def form(array):
    """What can be compared of an array whose values are left open."""
    return array.shape, array.dtype


def saved(write, array, first=True):
    """A file, rewound, to which an array has been written. `first` is whether the file is the first argument."""
    file = io.BytesIO() if first else tempfile.TemporaryFile()  # noqa: SIM115
    write(*((file, array) if first else (array, file)))
    file.seek(0)
    return file


def operands(xp, dtype="float64", layout="C", shapes=((64,), (8, 8), (4, 4, 4)), **values):
    """Vectors `v` and `w`, a matrix `m` and a cube `t` as asked for, and some that are always the same.

    Those are fractions `x`, a positive definite matrix `s`, indices `i` and a mask `k`.
    """
    sample = Sampler(xp, dtype, layout, seed=1)
    values = {"low": 0.1, "high": 0.9} if sample.dtype.kind in "fc" and not values else {"low": 1, "high": 5} | values
    given = {name: sample(shape, **values) for name, shape in zip("vwmt", (shapes[0], *shapes), strict=True)}
    root = sample.random.uniform(-1, 1, (8, 8))
    given |= {"x": sample(64, "d", low=0.1, high=0.9), "s": xp.asarray(root @ root.T + numpy.eye(8))}
    return given | {"i": sample(64, "l", low=0, high=64), "k": sample(64, "?")}


def double(v):
    v[rocarray.kernel.thread_index()] *= 2


def call(xp, path, given):
    """Make the call of one routine on the arrays that `operands` gave."""
    owner, _, name = path.rpartition(".")
    routine = getattr(xp.random.default_rng(1), name) if owner == "random.Generator" else find(xp, path)
    tools = {"xp": xp, "f": routine, "numpy": numpy, "pickle": pickle, "form": form, "saved": saved, "double": double}
    tools["twice"] = 'extern "C" __global__ void twice(double* v) { v[threadIdx.x] *= 2; }'
    return eval(CALLS[path], tools | given)
