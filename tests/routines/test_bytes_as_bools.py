"""A boolean view of bytes holds true as any number but zero, and the primitives' kernels must read it so."""

from support import cpu_and_one_gpu, like_numpy

pytestmark = cpu_and_one_gpu


def flags(xp, repeats=1):
    return xp.array([9, 2, 0, 4, 255, 0, 1, 6] * repeats, "uint8").view(bool)


@like_numpy(repeats=[1, 40], raises=False)
def test_scans(xp, repeats):
    a = flags(xp, repeats)
    return a.cumsum(), xp.logical_xor.accumulate(a) != 0, xp.add.reduceat(a, [0, 3])


@like_numpy(raises=False)
def test_ordered_reductions(xp):
    a = flags(xp)
    return xp.subtract.reduce(xp.arange(8.0), where=a, initial=0), xp.equal.reduce(a, initial=a[1])


@like_numpy(raises=False)
def test_sorting(xp):
    a = flags(xp)
    return xp.sort(a) != 0, a[a.argsort()] != 0, xp.searchsorted(xp.sort(a), False, "right")


@like_numpy(raises=False)
def test_convolve(xp):
    a = flags(xp)
    return xp.convolve(a, a[:2]), xp.convolve(a, a[1:3], "valid")


@like_numpy(raises=False)
def test_ufunc_at(xp):
    a = flags(xp)
    xp.logical_xor.at(a, [3, 1, 4, 1, 5, 0, 2, 6], flags(xp))
    return a != 0


@like_numpy(order=False, raises=False)
def test_counting(xp):
    return xp.bincount(flags(xp)), xp.histogramdd([flags(xp)], [[0, 0.5, 1]])[0]
