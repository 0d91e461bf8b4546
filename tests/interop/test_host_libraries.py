"""Matplotlib and pandas, which work on the host and so take a copy."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu
from support.peers import need

import rocarray

pytestmark = cpu_and_one_gpu

VALUES = numpy.random.default_rng(0).normal(size=(8, 3))


def picture(x):
    figure = need("matplotlib.figure").Figure((3, 2), 40)
    axes = figure.subplots(2, 3).ravel()
    axes[0].plot(x[:, 0], x[:, 1:])
    axes[0].axhline(x[0, 0])
    axes[1].imshow(x, vmin=x[0, 1], vmax=2)
    axes[2].scatter(x[:, 0], x[:, 1], c=x[:, 2])
    axes[3].hist(x[:, 0])
    axes[4].contourf(x)
    axes[5].bar(x[:, 0], x[:, 1])
    figure.add_subplot(projection="3d", facecolor="none").plot_surface(x, x[::-1], x[:, ::-1])
    for one in figure.axes:
        one.set_axis_off()
    canvas = need("matplotlib.backends.backend_agg").FigureCanvasAgg(figure)
    canvas.draw()
    return numpy.array(canvas.buffer_rgba())


def test_matplotlib_draws_the_same_picture(device):
    assert_same(picture(rocarray.array(VALUES)), picture(VALUES))


@pytest.mark.parametrize(
    "build",
    [
        lambda pandas, x: pandas.Series(x[:, 0]).to_frame(),
        lambda pandas, x: pandas.DataFrame(x),
        lambda pandas, x: pandas.DataFrame({"a": x[:, 0], "b": x[:, 1] > 0}),
        lambda pandas, x: pandas.DataFrame(VALUES).assign(new=x[:, 0]),
        lambda pandas, x: (pandas.Series(VALUES[:, 0]) + x[:, 1]).to_frame(),
    ],
    ids=["series", "frame", "columns", "assign", "arithmetic"],
)
def test_pandas_holds_the_same_columns(device, build):
    pandas = need("pandas")
    pandas.testing.assert_frame_equal(build(pandas, rocarray.array(VALUES)), build(pandas, VALUES), check_exact=True)
