"""Count the cells in a noisy, unevenly lit micrograph, and save a picture of each step.

The pipeline is ordinary `scipy.ndimage` code. The micrograph is made up, so the right count is known.
"""

import argparse
import time
from typing import Any

import numpy
from matplotlib.figure import Figure

import rocarray as np
from rocarray.scipy import ndimage

SPACING = 64  # pixels between the sites where a cell may lie
RADIUS = 15


def micrograph(side: int) -> tuple[Any, int]:
    """Return an image of cells with dark nuclei, and how many it has."""
    rng, sites = np.random.default_rng(7), side // SPACING
    occupied = rng.random((sites, sites)) < 0.7
    down, across, radius = rng.uniform(-1, 1, (3, sites, sites)).astype(np.float32)
    y, x = np.indices((side, side), np.float32)
    site = (y // SPACING).astype(int), (x // SPACING).astype(int)
    distance = np.hypot(y % SPACING - SPACING / 2 + 9 * down[site], x % SPACING - SPACING / 2 + 9 * across[site])
    distance /= RADIUS + 4 * radius[site]
    cells = (occupied[site] & (distance > 0.4) & (distance < 1)).astype(np.float32)

    bends = ndimage.zoom(rng.uniform(-4, 4, (2, 2 * sites, 2 * sites)), (1, SPACING / 2, SPACING / 2), mode="mirror")
    cells = ndimage.map_coordinates(cells, np.stack([y, x]) + bends, order=1)
    light = 0.5 * np.exp(-((x / side - 0.3) ** 2 + (y / side - 0.35) ** 2) * 4)
    image = 0.1 + light + 0.3 * ndimage.gaussian_filter(cells, 1.5) + 0.06 * rng.standard_normal(x.shape, np.float32)
    image[rng.random(x.shape) < 0.02] = 1  # hot pixels
    return image, int(occupied.sum())


def segment(image: Any) -> tuple[Any, Any, int]:
    """Return the image without noise and background, the cells' labels, and their count."""
    smooth = ndimage.gaussian_filter(ndimage.median_filter(image, 3), 1.5)
    flat = ndimage.white_tophat(smooth, 3 * RADIUS)
    mask = ndimage.binary_opening(ndimage.binary_fill_holes(flat > 0.2), iterations=3)
    return flat, *ndimage.label(mask)


def draw(path: str, image: Any, flat: Any, labels: Any, areas: Any, centres: list[tuple[float, float]]) -> None:
    figure = Figure(figsize=(13, 4.4), layout="constrained")
    titles = "Micrograph", "Denoised, background removed", f"{len(areas)} cells and their centres"
    panels = figure.subplots(1, 3)
    for panel, title in zip(panels, titles, strict=True):
        panel.set(title=title, xticks=[], yticks=[])
    panels[0].imshow(image, cmap="gray")
    panels[1].imshow(flat, cmap="gray")
    by_area = panels[2].imshow(np.where(labels > 0, areas[labels - 1], np.nan))
    panels[2].plot(*numpy.transpose(centres)[::-1], "+", color="white", markersize=4)
    figure.colorbar(by_area, label="area in pixels")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=768, help=f"the image's side, a multiple of {SPACING}")
    parser.add_argument("--picture", default="cells.png", help="the file to save")
    options = parser.parse_args()
    if options.side < 2 * SPACING or options.side % SPACING:
        parser.error(f"--side must be a multiple of {SPACING}, and at least {2 * SPACING}")

    image, planted = micrograph(options.side)
    segment(image)  # compiles the kernels
    start = time.perf_counter()
    flat, labels, count = segment(image)
    seconds = time.perf_counter() - start
    index = np.arange(1, count + 1)
    areas, centres = ndimage.sum_labels(labels > 0, labels, index), ndimage.center_of_mass(labels > 0, labels, index)
    draw(options.picture, image, flat, labels, areas, centres)

    print(f"device:  {image.device} ({np.rocm.get_device_properties(image.device).name})")
    print(f"cells:   {count} found of {planted}, with a mean area of {areas.mean():.0f} pixels")
    print(f"time:    {1000 * seconds:.1f} ms for {options.side} by {options.side} pixels")
    print(f"picture: {options.picture}")
    if count != planted:
        raise SystemExit("the count is wrong")


if __name__ == "__main__":
    main()
