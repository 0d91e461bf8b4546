"""Image processing with SciPy's `ndimage`."""

from types import ModuleType

from workloads.common import Run, side, uniform, workload
from workloads.scientific import scipy_module


@workload("scipy")
def gaussian_filter_3d(xp: ModuleType, scale: float) -> Run:
    ndimage, volume = scipy_module(xp, "ndimage"), uniform(xp, (side(384, scale, 3),) * 3)
    return lambda: ndimage.gaussian_filter(volume, 2)


@workload("scipy")
def median_filter(xp: ModuleType, scale: float) -> Run:
    ndimage, image = scipy_module(xp, "ndimage"), uniform(xp, (side(4096, scale),) * 2)
    return lambda: ndimage.median_filter(image, 5)


@workload("scipy")
def zoom(xp: ModuleType, scale: float) -> Run:
    ndimage, image = scipy_module(xp, "ndimage"), uniform(xp, (side(3072, scale),) * 2)
    # CuPy's coordinates are in float32, so its values agree with SciPy's only where those are exact, as these are.
    return lambda: ndimage.zoom(image, 2, mode="reflect", grid_mode=True)
