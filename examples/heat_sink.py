"""The steady temperature of a hot chip under a finned heat sink, by finite volumes and conjugate gradients.

The code is ordinary NumPy and SciPy. It runs on the best device present, and saves a picture.
"""

import argparse
import time
from typing import Any

from matplotlib.figure import Figure

import rocarray as np
from rocarray.scipy import sparse
from rocarray.scipy.sparse.linalg import cg

WIDTH, HEIGHT = 0.06, 0.04  # of the cross-section, in metres
METAL, SILICON, AIR = 200.0, 120.0, 0.5  # conductivities in W/(m K); the air's stands for its stirring too
POWER = 2000.0  # watts for each metre of depth
COOLING = 1.2e5  # what the passing air carries off, in W/(m³ K)
ROOM = 20.0  # °C


def layout(rows: int) -> tuple[Any, Any]:
    """Return which cells are the heat sink's, and which the chip's."""
    x = (np.arange(rows * 3 // 2) + 0.5) * HEIGHT / rows - WIDTH / 2
    y = (np.arange(rows)[:, None] + 0.5) * HEIGHT / rows
    base = (y > 0.006) & (y < 0.010)
    fins = (y > 0.006) & (y < 0.034) & (abs((x + 0.003) % 0.006 - 0.003) < 0.0007)
    return (base | fins) & (abs(x) < 0.0247), (y > 0.003) & (y <= 0.006) & (abs(x) < 0.006)


def difference(cells: int) -> Any:
    """The matrix that takes a line of cells to the differences across their faces."""
    return sparse.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(cells - 1, cells))


def assemble(sink: Any, chip: Any) -> tuple[Any, Any]:
    """Return A and b for `-div(k grad u) + c u = q`, where u is the rise above the room's temperature."""
    rows, columns = sink.shape
    gradient = sparse.vstack(
        [
            sparse.kron(sparse.eye_array(rows), difference(columns)),
            sparse.kron(difference(rows), sparse.eye_array(columns)),
        ],
        format="csr",
    )
    resistance = 1 / np.where(sink, METAL, np.where(chip, SILICON, AIR)).ravel()
    conductance = 2 / (abs(gradient) @ resistance)  # a face has half of each of its cells in series
    loss = np.where(sink | chip, 0, COOLING * (HEIGHT / rows) ** 2).ravel()
    A = gradient.T @ sparse.diags_array(conductance) @ gradient + sparse.diags_array(loss)
    return A.tocsr(), chip.ravel() * (POWER / chip.sum())


def draw(temperature: Any, solid: Any, path: str) -> None:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    extent = (-500 * WIDTH, 500 * WIDTH, 0, 1000 * HEIGHT)
    image = axes.imshow(temperature.get(), origin="lower", extent=extent, cmap="inferno")
    axes.contour(solid.get(), [0.5], origin="lower", extent=extent, colors="white", linewidths=0.6)
    axes.set(xlabel="mm", ylabel="mm", title="A chip under a heat sink")
    figure.colorbar(image, label="temperature (°C)")
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=320, help="the grid's height; its width is 1.5 times that")
    parser.add_argument("--output", default="heat_sink.png", help="where the picture goes")
    options = parser.parse_args()
    if options.rows < 32:
        parser.error("--rows must be at least 32, to resolve the fins")

    start = time.perf_counter()
    sink, chip = layout(options.rows)
    A, b = assemble(sink, chip)
    rise, status = cg(A, b, rtol=1e-8, M=sparse.diags_array(1 / A.diagonal()))
    if status:
        raise SystemExit(f"no convergence in {status} iterations")
    seconds = time.perf_counter() - start

    rise = rise.reshape(sink.shape)
    carried = rise[~(sink | chip)].sum() * COOLING * (HEIGHT / options.rows) ** 2
    print(f"device:   {A.device} ({np.rocm.get_device_properties(A.device).name})")
    print(f"problem:  {A.shape[0]} unknowns and {A.nnz} entries, in {seconds:.2f} s with any compiling")
    print(f"hottest:  {ROOM + rise.max():.1f} °C")
    print(f"balance:  the air carries off {carried:.2f} of the chip's {POWER:.2f} W/m")
    draw(ROOM + rise, sink | chip, options.output)
    print(f"picture:  {options.output}")


if __name__ == "__main__":
    main()
