"""xarray over our arrays, and over Dask over them."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu
from support.peers import need

import rocarray

pytestmark = cpu_and_one_gpu

VALUES = numpy.random.default_rng(0).normal(size=(12, 6))
VALUES[VALUES > 1.3] = numpy.nan

COMMON = {
    "mean": lambda xr, a: a.mean("time"),
    "sum": lambda xr, a: a.sum(),
    "max": lambda xr, a: a.max("place"),
    "where": lambda xr, a: a.where(a > 0),
    "groupby": lambda xr, a: a.groupby("season").mean(),
    "std over dask": lambda xr, a: a.chunk(time=6).std(),
}
FURTHER = {
    "anomalies": lambda xr, a: a.groupby("season") - a.groupby("season").mean(),
    "rolling": lambda xr, a: a.rolling(time=3).mean(),
    "weighted": lambda xr, a: a.weighted(a.place).mean("place"),
    "alignment": lambda xr, a: a.shift(time=1) + a[2:].reindex(time=[2, 3, 20]),
    "concat": lambda xr, a: xr.concat([a, a.sel(time=[1, 4])], "time"),
    "dropna": lambda xr, a: a.dropna("time"),
    "dot": lambda xr, a: xr.dot(a, a, dim="place"),
    "where over dask": lambda xr, a: xr.where(a > 0, a.chunk(time=6), 0).sum("place"),
}


def labelled(values):
    coordinates = {"time": range(12), "season": ("time", numpy.arange(12) % 3), "place": numpy.arange(6.0)}
    return need("xarray").DataArray(values, coordinates, ("time", "place"))


@pytest.mark.parametrize("name", [*COMMON, *(pytest.param(name, marks=pytest.mark.exhaustive) for name in FURTHER)])
def test_operations_keep_the_data_on_the_device(device, strict, name):
    if name.endswith("dask"):
        need("dask.array")
    operation, xr = (COMMON | FURTHER)[name], need("xarray")
    result, expected = (
        operation(xr, labelled(xp.array(VALUES))).compute(scheduler="synchronous") for xp in (rocarray, numpy)
    )
    assert result.data.device is device and result.dims == expected.dims
    assert_same(result.data, expected.values, rtol=1e-12, atol=1e-14, order=False, signed_zeros=False)


def test_asking_for_numpy_is_an_explicit_copy(device, strict):
    a = labelled(rocarray.array(VALUES))
    assert type(a.to_numpy()) is type(a.as_numpy().data) is numpy.ndarray
    assert_same(a.to_numpy(), VALUES)
