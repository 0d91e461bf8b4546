"""The sparse library, and the kernels of `rocarray.scipy`. SciPy itself is not needed."""

import math

import numpy
from numpy.lib.stride_tricks import sliding_window_view

import rocarray
from rocarray._cli.selftest.comparing import INEXACT, require, same, sample
from rocarray.scipy import ndimage, sparse, spatial, special


def check_sparse_products() -> None:
    for dtype in (*INEXACT, "int32"):
        host, dense = sample((40, 40), dtype) * (sample((40, 40), seed=1) > 0.7), sample((40, 5), dtype, seed=2)
        a, b = sparse.csr_array(rocarray.asarray(host)), rocarray.asarray(dense)
        same((a @ b[:, 0], a @ b, (a @ a).toarray()), (host @ dense[:, 0], host @ dense, host @ host))
    same((a + a.T).tocsc().toarray(), host + host.T)
    same(a[numpy.arange(40), numpy.arange(40)[::-1]], host[:, ::-1].diagonal(), "entries")


def check_a_sparse_matrix_with_one_long_row() -> None:
    count = 20_000
    for dtype in INEXACT:
        row = sample(count, dtype) + 1
        a = sparse.vstack([sparse.csr_array(rocarray.asarray(row[None])), sparse.eye(count, dtype=dtype)], format="csr")
        for _ in range(3):  # a library may study a matrix that is used again
            same(a @ rocarray.ones(count, dtype), numpy.append(row.sum(), numpy.ones(count, dtype)))


def check_special_functions() -> None:
    host = sample(200, "float64") * 4
    x = rocarray.asarray(host)
    same(special.erf(x), numpy.vectorize(math.erf)(host), "erf")
    same(special.erf(x + 0j), numpy.vectorize(math.erf)(host) + 0j, "erf")
    same(special.gammaln(x), numpy.vectorize(math.lgamma)(host), "gammaln")
    same(special.gammainc(1, abs(x)), -numpy.expm1(-abs(host)), "gammainc")
    same(special.i0(x), numpy.i0(host), "i0")
    same(special.expit(x), 1 / (1 + numpy.exp(-host)), "expit")


def check_image_filters() -> None:
    host = sample((40, 50))
    image, windows = rocarray.asarray(host), sliding_window_view(numpy.pad(host, 1, "symmetric"), (3, 3))
    same(ndimage.correlate(image, numpy.ones((3, 3))), windows.sum(axis=(2, 3)), "correlate")
    same(ndimage.uniform_filter(image), windows.mean(axis=(2, 3)), "uniform_filter")
    same(ndimage.maximum_filter(image, 3), windows.max(axis=(2, 3)), "maximum_filter")
    same(ndimage.median_filter(image, 3), numpy.median(windows, axis=(2, 3)), "median_filter")


def check_image_geometry() -> None:
    host = sample((40, 50))
    image = rocarray.asarray(host)
    same(ndimage.shift(image, (2, 0), mode="grid-wrap"), numpy.roll(host, 2, axis=0), "shift")
    same(ndimage.map_coordinates(image, rocarray.indices(host.shape), mode="mirror"), host, "map_coordinates")
    same(ndimage.zoom(image, (79 / 40, 99 / 50), order=1)[::2, ::2], host, "zoom")


def check_image_regions() -> None:
    stripes = numpy.tile(numpy.array([1, 0, 2, 2, 0, 3], numpy.int32), (30, 1))
    host, labels = sample(stripes.shape), rocarray.asarray(stripes)
    same(ndimage.label(labels)[0], stripes, "label")
    boxes = [(slice(0, 30), slice(*ends)) for ends in ((0, 1), (2, 4), (5, 6))]
    require(ndimage.find_objects(labels) == boxes, "find_objects: the boxes are wrong")
    largest = ndimage.maximum(rocarray.asarray(host), labels, [1, 2, 3])
    same(largest, numpy.array([host[box].max() for box in boxes]), "maximum")


def check_distances() -> None:
    host = sample((30, 4), "float64")
    points = rocarray.asarray(host)
    same(spatial.distance.cdist(points, points), numpy.linalg.norm(host[:, None] - host, axis=2))
