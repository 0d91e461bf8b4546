"""Groups of dtypes, memory layouts, and seeded arrays in them."""

import numpy


def _group(names):
    return tuple(numpy.dtype(name) for name in names.split())


BOOL = _group("bool")
SIGNED = _group("int8 int16 int32 int64")
UNSIGNED = _group("uint8 uint16 uint32 uint64")
FLOATS = _group("float16 float32 float64")
COMPLEX = _group("complex64 complex128")
INTEGERS = SIGNED + UNSIGNED
INEXACT = FLOATS + COMPLEX
REALS = INTEGERS + FLOATS
NUMBERS = REALS + COMPLEX
ALL_DTYPES = BOOL + NUMBERS
ONE_OF_EACH_KIND = _group("bool uint8 int16 float32 complex128")  # and of four item sizes

# "offset" is contiguous, but starts one element past an aligned address.
ALL_LAYOUTS = ("C", "F", "offset", "strided", "reversed")


def special_values(dtype):
    """The values of a dtype at which arithmetic most often goes wrong."""
    dtype = numpy.dtype(dtype)
    if dtype.kind == "b":
        return numpy.array([False, True])
    if dtype.kind in "iu":
        limits = numpy.iinfo(dtype)
        values = {0, 1, 2, limits.max - 1, limits.max, limits.min, limits.min + 1, max(-1, limits.min)}
        return numpy.array(sorted(values), dtype)
    limits = numpy.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 0.5, 1, 2.5, limits.max, numpy.inf]
    reals = numpy.array([*sizes, *(-float(size) for size in sizes), numpy.nan], limits.dtype)
    if dtype.kind == "f":
        return reals
    return numpy.stack(numpy.meshgrid(reals, reals), axis=-1).view(dtype).ravel()


def lay_out(xp, values, layout):
    """Copy host values into an array of `xp` with the given layout. Only transfers and views are used."""
    if layout == "C" or values.ndim == 0:
        return xp.array(values)
    if layout == "F":
        return xp.array(values.T.copy()).T
    if layout == "offset":
        padded = numpy.concatenate([numpy.ones(1, values.dtype), values.ravel()])
        return xp.array(padded)[1:].reshape(values.shape)
    if layout == "strided":
        every_other = (slice(1, None, 2),) * values.ndim
        spread = numpy.ones([2 * length for length in values.shape], values.dtype)
        spread[every_other] = values
        return xp.array(spread)[every_other]
    if layout == "reversed":
        backwards = (slice(None, None, -1),) * values.ndim
        return xp.array(values[backwards].copy())[backwards]
    raise ValueError(f"unknown layout {layout!r}: choose from {ALL_LAYOUTS}")


class Sampler:
    """Makes arrays of `xp`. Two samplers with one seed give the same sequence of values."""

    def __init__(self, xp, dtype="float64", layout="C", seed=0):
        self.xp = xp
        self.dtype = numpy.dtype(dtype)
        self.layout = layout
        self.random = numpy.random.default_rng(seed)

    def __call__(self, shape, dtype=None, *, layout=None, low=None, high=None, special=False):
        """Uniform values in [low, high): by default -100 to 100 for integers, and -4 to 4 for floats.

        With `special`, about half of the elements are drawn from `special_values`.
        """
        dtype = self.dtype if dtype is None else numpy.dtype(dtype)
        values = numpy.asarray(self._uniform(shape, dtype, low, high)).astype(dtype)
        if special:
            chosen = self.random.random(shape) < 0.5
            values = numpy.where(chosen, self.random.choice(special_values(dtype), shape), values)
        return lay_out(self.xp, values, layout or self.layout)

    def _uniform(self, shape, dtype, low, high):
        if dtype.kind == "b":
            return self.random.random(shape) < 0.5
        reach = 100 if dtype.kind in "iu" else 4
        low, high = -reach if low is None else low, reach if high is None else high
        if dtype.kind in "iu":
            limits = numpy.iinfo(dtype)
            return self.random.integers(max(low, limits.min), min(high, limits.max + 1), shape, dtype)
        real = self.random.uniform(low, high, shape)
        return real + 1j * self.random.uniform(low, high, shape) if dtype.kind == "c" else real
