"""Whole scripts, with no annotation and no hand fusion."""

import math
from types import ModuleType

import numpy as np

from workloads.common import Array, Result, Run, count, side, uniform, workload


@workload("programs")
def black_scholes(xp: ModuleType, scale: float) -> Run:
    n = count(scale) // 2
    spot = uniform(xp, n, "float64", 10, 50)
    strike = uniform(xp, n, "float64", 10, 50, seed=1)
    years = uniform(xp, n, "float64", 0.25, 2, seed=2)
    rate, vol = 0.02, 0.3

    def cdf(d: Array) -> Array:
        k = 1 / (1 + 0.2316419 * xp.abs(d))
        poly = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
        tail = xp.exp(-0.5 * d * d) * poly / math.sqrt(2 * math.pi)
        return xp.where(d > 0, 1 - tail, tail)

    def run() -> Result:
        root = xp.sqrt(years)
        d1 = (xp.log(spot / strike) + (rate + 0.5 * vol * vol) * years) / (vol * root)
        d2 = d1 - vol * root
        discounted = strike * xp.exp(-rate * years)
        call_price = spot * cdf(d1) - discounted * cdf(d2)
        return call_price, call_price - spot + discounted

    return run


@workload("programs")
def haversine(xp: ModuleType, scale: float) -> Run:
    n = count(scale)
    lat, lon = uniform(xp, n, low=-60, high=60), uniform(xp, n, low=-90, high=90, seed=1)

    def run() -> Result:
        phi, lam = xp.radians(lat), xp.radians(lon)
        h = xp.sin((phi - 0.7) / 2) ** 2 + math.cos(0.7) * xp.cos(phi) * xp.sin((lam + 0.3) / 2) ** 2
        return 2 * 6371 * xp.arcsin(xp.sqrt(h))

    return run


def heat(xp: ModuleType, start: Array, steps: int) -> Run:
    def run() -> Result:
        u = start.copy()
        for _ in range(steps):
            u[1:-1, 1:-1] += 0.2 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])
        return u

    return run


@workload("programs")
def heat_2d(xp: ModuleType, scale: float) -> Run:
    return heat(xp, uniform(xp, (side(6144, scale),) * 2, "float64"), 10)


@workload("programs")
def heat_2d_small(xp: ModuleType, scale: float) -> Run:
    return heat(xp, uniform(xp, (128, 128), "float64"), 200)


@workload("programs")
def wave_3d(xp: ModuleType, scale: float) -> Run:
    shape = (side(384, scale, 3),) * 3
    start, speed = uniform(xp, shape), uniform(xp, shape, low=0.05, high=0.1, seed=1)

    def run() -> Result:
        now, before = start.copy(), start.copy()
        c = np.s_[1:-1, 1:-1, 1:-1]
        for _ in range(6):
            laplacian = (
                now[2:, 1:-1, 1:-1]
                + now[:-2, 1:-1, 1:-1]
                + now[1:-1, 2:, 1:-1]
                + now[1:-1, :-2, 1:-1]
                + now[1:-1, 1:-1, 2:]
                + now[1:-1, 1:-1, :-2]
                - 6 * now[c]
            )
            before[c] = 2 * now[c] - before[c] + speed[c] * laplacian
            now, before = before, now
        return now

    return run


@workload("programs")
def gray_scott(xp: ModuleType, scale: float) -> Run:
    shape = (side(4096, scale),) * 2
    u0, v0 = uniform(xp, shape, low=0.5), uniform(xp, shape, high=0.25, seed=1)

    def laplacian(z: Array) -> Array:
        return xp.roll(z, 1, 0) + xp.roll(z, -1, 0) + xp.roll(z, 1, 1) + xp.roll(z, -1, 1) - 4 * z

    def run() -> Result:
        u, v = u0, v0
        for _ in range(10):
            reaction = u * v * v
            u, v = (u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u), v + 0.08 * laplacian(v) + reaction - 0.1 * v)
        return u, v

    return run


@workload("programs")
def n_body(xp: ModuleType, scale: float) -> Run:
    n = side(8192, scale)
    position, mass = uniform(xp, (n, 3), "float64"), uniform(xp, n, "float64", seed=1)

    def run() -> Result:
        x, y, z = position[:, 0:1], position[:, 1:2], position[:, 2:3]
        dx, dy, dz = x.T - x, y.T - y, z.T - z
        pull = mass * (dx**2 + dy**2 + dz**2 + 0.01) ** -1.5
        return xp.stack([(dx * pull).sum(axis=1), (dy * pull).sum(axis=1), (dz * pull).sum(axis=1)], axis=1)

    return run


@workload("programs")
def k_means(xp: ModuleType, scale: float) -> Run:
    points = uniform(xp, (count(scale) // 64, 8), "float64")

    def run() -> Result:
        centres = points[:16]
        for _ in range(3):
            nearest = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2).argmin(axis=1)
            member = (nearest[:, None] == xp.arange(16)).astype("float64")
            centres = member.T @ points / member.sum(axis=0)[:, None]
        return centres

    return run


@workload("programs")
def softmax_layer_norm(xp: ModuleType, scale: float) -> Run:
    x = uniform(xp, (count(scale) // 1024, 1024), low=-3, high=3)
    gain, bias = uniform(xp, 1024, seed=1), uniform(xp, 1024, seed=2)

    def run() -> Result:
        y = (x - x.mean(axis=1, keepdims=True)) / xp.sqrt(x.var(axis=1, keepdims=True) + 1e-5) * gain + bias
        e = xp.exp(y - y.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    return run


@workload("programs")
def conjugate_gradient(xp: ModuleType, scale: float) -> Run:
    rhs = uniform(xp, (side(4096, scale),) * 2, "float64")

    def apply(p: Array) -> Array:
        out = 4.1 * p
        out[1:] -= p[:-1]
        out[:-1] -= p[1:]
        out[:, 1:] -= p[:, :-1]
        out[:, :-1] -= p[:, 1:]
        return out

    def run() -> Result:
        x, r, p = xp.zeros_like(rhs), rhs.copy(), rhs.copy()
        rr = (r * r).sum()
        for _ in range(10):
            ap = apply(p)
            alpha = rr / (p * ap).sum()
            x += alpha * p
            r -= alpha * ap
            rr, previous = (r * r).sum(), rr
            if float(rr) < 1e-20:
                break
            p = r + rr / previous * p
        return x

    return run


@workload("programs")
def logistic_regression(xp: ModuleType, scale: float) -> Run:
    n = count(scale) // 32
    x = uniform(xp, (n, 32), "float64", -1, 1)
    y = (uniform(xp, n, seed=1) > 0.5).astype("float64")

    def run() -> Result:
        w = xp.zeros(32)
        for _ in range(10):
            p = 1 / (1 + xp.exp(-(x @ w)))
            loss = -(y * xp.log(p) + (1 - y) * xp.log(1 - p)).mean()
            w -= 0.5 * (x.T @ (p - y) / n + 0.01 * w)
        return w, loss

    return run


@workload("programs")
def lorenz_ensemble(xp: ModuleType, scale: float) -> Run:
    start = uniform(xp, (3, 4096), "float64", 1, 2)

    def slope(x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    def run() -> Result:
        x, y, z = start
        for step in range(100):
            dt = 0.002 + 1e-6 * step
            a, b, c = slope(x, y, z)
            a, b, c = slope(x + dt / 2 * a, y + dt / 2 * b, z + dt / 2 * c)
            x, y, z = x + dt * a, y + dt * b, z + dt * c
        return x, y, z

    return run
