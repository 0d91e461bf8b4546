"""Young's experiment: a wave passes through two slits and interferes with itself.

The simulation is ordinary NumPy code. It runs once with NumPy and once with rocarray, on the best device present.
"""

import argparse
import math
import time
from types import ModuleType
from typing import Any

import numpy

import rocarray

WAVELENGTH = 0.125
COURANT = 0.7  # cells that the wave crosses in a step
SHADES = " .:-=+*#%@"


def simulate(np: ModuleType, rows: int, steps: int) -> Any:
    """Solve the wave equation in a 4 by 2 tank, and return the mean intensity over the last steps."""
    x = np.linspace(0, 4, 2 * rows, dtype=np.float32)
    y = np.linspace(-1, 1, rows, dtype=np.float32)[:, None]
    wall = (abs(x - 0.6) < 0.02) & (abs(abs(y) - 0.22) > 0.04)
    # The edges absorb the wave, as if the tank went on for ever.
    depth_in_edge = np.maximum(np.maximum(abs(x - 2) - 1.8, abs(y) - 0.8), 0) / 0.2
    damping = (120 / rows * depth_in_edge**2)[1:-1, 1:-1]
    openness = np.where(wall[1:-1, 1:-1], 0, 1 / (1 + damping))

    now, before, intensity = (np.zeros((rows, 2 * rows), np.float32) for _ in range(3))
    phase_step = 2 * math.pi * COURANT * (2 / rows) / WAVELENGTH
    exposure = steps // 8
    for step in range(steps):
        here = now[1:-1, 1:-1]
        curvature = now[2:, 1:-1] + now[:-2, 1:-1] + now[1:-1, 2:] + now[1:-1, :-2] - 4 * here
        before[1:-1, 1:-1] = openness * (2 * here - (1 - damping) * before[1:-1, 1:-1] + COURANT**2 * curvature)
        now, before = before, now
        now[1:-1, rows // 8] += phase_step * math.sin(phase_step * step)
        if step >= steps - exposure:
            intensity += now**2
    return intensity / exposure


def picture(intensity: numpy.ndarray, lines: int = 25, columns: int = 76) -> str:
    """Draw the tank beyond the wall, with each column scaled to its brightest point."""
    rows = len(intensity)
    down = numpy.linspace(0.1 * rows, 0.9 * rows - 1, lines).round().astype(int)
    across = numpy.linspace(0.32 * rows, 1.5 * rows, columns).astype(int)
    shown = intensity[down][:, across]
    levels = (shown / shown.max(axis=0) * (len(SHADES) - 1)).round().astype(int)
    return "\n".join("".join(SHADES[level] for level in line).rstrip() for line in levels)


def timed(np: ModuleType, rows: int, steps: int) -> tuple[numpy.ndarray, float]:
    start = time.perf_counter()
    result = numpy.asarray(simulate(np, rows, steps))  # the copy to the host waits for the device
    return result, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=512, help="the grid's height; its width is twice that")
    rows = parser.parse_args().rows
    if rows < 64:
        parser.error("--rows must be at least 64, to resolve the slits")
    steps = int(2.2 * rows / COURANT)

    device = rocarray.zeros(1).device
    print(f"device:    {device} ({rocarray.rocm.get_device_properties(device).name})")
    print(f"problem:   {steps} steps on a grid of {rows} by {2 * rows}\n", flush=True)
    _, first_seconds = timed(rocarray, rows, steps)
    result, seconds = timed(rocarray, rows, steps)
    print(picture(result), end="\n\n", flush=True)
    expected, numpy_seconds = timed(numpy, rows, steps)

    difference = abs(result - expected).max() / expected.max()
    print(f"NumPy:     {numpy_seconds:.3f} s")
    print(f"rocarray:  {seconds:.3f} s, {numpy_seconds / seconds:.1f} times NumPy's speed", end="")
    print(f" (the first run, with any compiling, took {first_seconds:.3f} s)")
    print(f"agreement: the largest difference from NumPy is {difference:.1e} of the peak")
    if not difference < 1e-4:
        raise SystemExit("the results disagree")


if __name__ == "__main__":
    main()
