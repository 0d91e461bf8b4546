"""More whole scripts, of kinds that `programs` lacks: boundaries, complex numbers, small integers, small arrays."""

import math
from types import ModuleType

from workloads.common import Array, Result, Run, count, integers, side, uniform, workload


@workload("applications")
def shallow_water(xp: ModuleType, scale: float) -> Run:
    """A staggered grid between reflecting walls."""
    n = side(4096, scale)
    start = uniform(xp, (n, n), "float64", 0.9, 1.1)

    def run() -> Result:
        h, u, v = start.copy(), xp.zeros((n, n)), xp.zeros((n, n))
        for _ in range(8):
            u[:, 1:] -= 0.1 * (h[:, 1:] - h[:, :-1])
            v[1:, :] -= 0.1 * (h[1:, :] - h[:-1, :])
            u[:, 1] = u[:, -1] = 0
            v[1, :] = v[-1, :] = 0
            h[1:-1, 1:-1] -= 0.1 * h[1:-1, 1:-1] * (u[1:-1, 2:] - u[1:-1, 1:-1] + v[2:, 1:-1] - v[1:-1, 1:-1])
            h[0, :], h[-1, :] = h[1, :], h[-2, :]
            h[:, 0], h[:, -1] = h[:, 1], h[:, -2]
        return h, u, v

    return run


@workload("applications")
def mandelbrot(xp: ModuleType, scale: float) -> Run:
    n = side(4096, scale)
    real, imaginary = uniform(xp, n, "float64", -2, 0.6), uniform(xp, (n, 1), "float64", -1.2, 1.2, seed=1)

    def run() -> Result:
        c = real + 1j * imaginary
        z, steps = xp.zeros_like(c), xp.zeros(c.shape, "int32")
        for _ in range(16):
            inside = xp.abs(z) < 2
            z = xp.where(inside, z * z + c, z)
            steps += inside
        return steps

    return run


@workload("applications")
def ginzburg_landau(xp: ModuleType, scale: float) -> Run:
    """A complex field on a periodic grid, by operator splitting."""
    shape = (side(4096, scale),) * 2
    amplitude, phase = uniform(xp, shape, low=0.5), uniform(xp, shape, high=2 * math.pi, seed=1)

    def run() -> Result:
        field = amplitude * xp.exp(1j * phase)
        for _ in range(6):
            field *= xp.exp(0.05 * (1 - (1 + 1.5j) * xp.abs(field) ** 2))
            around = xp.roll(field, 1, 0) + xp.roll(field, -1, 0) + xp.roll(field, 1, 1) + xp.roll(field, -1, 1)
            field += 0.05 * (1 - 0.5j) * (around - 4 * field)
        return field

    return run


@workload("applications")
def edge_detection(xp: ModuleType, scale: float) -> Run:
    """An 8-bit colour image to grey, blurred, through a Sobel filter and a threshold."""
    image = integers(xp, (side(6144, scale),) * 2 + (3,), 256, "uint8")

    def run() -> Result:
        red, green, blue = (image[..., channel].astype("uint16") for channel in range(3))
        grey = ((77 * red + 150 * green + 29 * blue) >> 8).astype("int16")
        grey = (grey[:-2] + 2 * grey[1:-1] + grey[2:]) // 4
        grey = (grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]) // 4
        across, down = grey[:, 2:] - grey[:, :-2], grey[2:] - grey[:-2]
        across = across[:-2] + 2 * across[1:-1] + across[2:]
        down = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
        edges = xp.clip(abs(across) + abs(down), 0, 255).astype("uint8")
        return edges, (edges > 60).sum()

    return run


@workload("applications")
def game_of_life(xp: ModuleType, scale: float) -> Run:
    start = integers(xp, (side(8192, scale),) * 2, 8, "uint8")

    def run() -> Result:
        board = start & 1
        for _ in range(8):
            neighbours = sum(xp.roll(board, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
            board = ((neighbours == 3) | ((board == 1) & (neighbours == 2))).astype("uint8")
        return board, board.sum()

    return run


@workload("applications")
def adam(xp: ModuleType, scale: float) -> Run:
    """The optimizer, with gradient clipping, on parameters of several sizes."""
    sizes = [count(scale) // divisor for divisor in (4, 16, 16, 256)] + [1024, 64]
    targets = [uniform(xp, size, low=1, high=2, seed=seed) for seed, size in enumerate(sizes)]

    def run() -> Result:
        weights, means, squares = ([xp.zeros_like(target) for target in targets] for _ in range(3))
        for step in range(1, 7):
            gradients = [2 * (weight - target) for weight, target in zip(weights, targets, strict=True)]
            norm = xp.sqrt(sum((gradient**2).sum() for gradient in gradients))
            for weight, mean, square, gradient in zip(weights, means, squares, gradients, strict=True):
                gradient *= xp.minimum(1, 100 / norm)
                mean[...] = 0.9 * mean + 0.1 * gradient
                square[...] = 0.999 * square + 0.001 * gradient**2
                weight -= 0.1 * (mean / (1 - 0.9**step)) / (xp.sqrt(square / (1 - 0.999**step)) + 1e-8)
        return tuple(weights)

    return run


@workload("applications")
def sinkhorn(xp: ModuleType, scale: float) -> Run:
    """Optimal transport in the log domain: reductions along rows and along columns in turn."""
    n = side(6144, scale)
    x, y = uniform(xp, (n, 1)), uniform(xp, n, seed=1)

    def log_mean_exp(z: Array, axis: int) -> Array:
        peak = z.max(axis=axis, keepdims=True)
        return peak + xp.log(xp.exp(z - peak).mean(axis=axis, keepdims=True))

    def run() -> Result:
        cost = (x - y) ** 2 / 0.1
        g = xp.zeros_like(y)
        for _ in range(4):
            f = -log_mean_exp(g - cost, 1)
            g = -log_mean_exp(f - cost, 0)
        return xp.exp(f + g - cost)

    return run


@workload("applications")
def neuron_population(xp: ModuleType, scale: float) -> Run:
    """A thousand spiking neurons, coupled through their mean rate: small arrays in a long loop."""
    drive = uniform(xp, 1000, "float64", 1.2, 2.5)

    def run() -> Result:
        voltage, spikes, rates = xp.zeros(1000), xp.zeros(1000, "int64"), xp.zeros(300)
        for step in range(1, 300):
            voltage += 0.05 * (drive - voltage + 0.3 * math.sin(0.1 * step)) + 0.2 * rates[step - 1]
            fired = voltage > 1
            voltage = xp.where(fired, 0.0, voltage)
            spikes += fired
            rates[step] = fired.mean()
        return voltage, spikes, rates

    return run
