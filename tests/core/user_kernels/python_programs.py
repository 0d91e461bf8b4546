"""Functions for the tests of Python kernels. Those in SERIAL use no threads, so Python itself can run them too."""

import math

import numpy

from rocarray import kernel

WEIGHTS = (0.25, 0.5, 0.25)


def integers(out, a, b):
    for i in range(len(a)):
        x, y = a[i], b[i]
        results = (x + y, x - y, x * y, x // y, x % y, x & y, x ^ ~y, x << (y & 3), x >> 1, -x, abs(x), x**2, x / 2)
        for k in range(len(results)):
            out[i, k] = results[k]
        p, q = int(x), int(y)
        out[i, -1] = p * q + 1000 if q == 0 else p // q * 1000 + p % q
        out[i, -2] = (x < 1000) + 2 * (x == y) + 4 * (-3 < p <= q) + 8 * (p in (1, 2, 3)) + (True + (p > 0)) * 16


def promotions(out, small, single, half, wide):
    for i in range(small.size):
        out[i, 0] = small[i] + 100
        out[i, 1] = single[i] * 0.1 + i
        out[i, 2] = float(single[i]) * 0.1
        out[i, 3] = half[i] * half[i] / 3
        out[i, 4] = small[i] * single[i] + half[i]
        out[i, 5] = single[i] // 0.3 + single[i] % -0.7
        out[i, 6] = (wide[i] > -1) + 2 * (wide[i] >= small[i]) + numpy.uint8(small[i])
        out[i, 7] = numpy.maximum(small[i], single[i]) + min(i, single[i], 2.5) + numpy.clip(small[i], -3, 9)
        out[i, 8] = math.floor(single[i]) + round(single[i]) + numpy.sqrt(abs(single[i])) + i**-1 if i else -0.0


def halve_or_triple(n, factor=3):
    if n % 2:
        return factor * n + 1, True
    return n // 2, False


def control(out, a):
    for i in range(a.shape[0] - 1, -1, -1):
        n, odd, previous, current = int(a[i]) % 50 + 1, 0, 0, 1
        while n != 1:
            n, was_odd = halve_or_triple(n)
            if not was_odd:
                continue
            odd += 1
            previous, current = current, previous + current
            if odd > 20:
                break
        else:
            odd = -odd
        for divisor in range(2, i):
            if i % divisor == 0:
                break
        else:
            divisor = 0
        total = 0
        for step in (1, -2, 3):
            for j in range(i, 2 * step, step):
                total += a[j % len(a)]
        best = -1000
        for value in a[:i]:
            if value > best:
                best = value
        out[i, 0], out[i, 1], out[i, 2], out[i, 3], out[i, 4] = odd, current, divisor or (i and 7), total, best


def views(out, a):
    rows, columns = a.shape
    for i in range(-rows, rows):
        row = a[i]
        out[i, 0] += row[-1] + a.T[0, i] + a[i][columns // 2]
        for value in a[i::-2, 1]:
            out[i, 1] += value
        out[i, 2] += len(a[i : 2 * i + 1]) + a[:, 1:].size + a.ndim
        for k, weight in enumerate(WEIGHTS):
            out[i, 3] += weight * row[k] + WEIGHTS[i % 3]
        backward = range(columns - 1, i % 2, -2)
        for k, column in enumerate(backward, 5):
            out[i, 4] += k * min(row[column], numpy.iinfo(numpy.int16).max)
    one, other = out[0], out[1]
    for _ in range(3):
        one[4] += 1
        one, other = other, one


def complex_parts(out, z):
    for i in range(z.size):
        w = z[i] + complex(i, -1)
        out[i] = w.conjugate() + w.imag * 1j - z[i].real


def names_of_cpp(double, threadIdx, v1):
    template, fault, π = 2, 3, 4
    for goto in range(double.size):
        double[goto] = threadIdx[goto] * template + fault + π + v1


# Each with the shape and type of its arguments. The first is the output.
SERIAL = {
    integers: (((40, 15), "d"), (40, "b"), (40, "b")),
    promotions: (((30, 9), "d"), (30, "b"), (30, "f"), (30, "e"), (30, "L")),
    control: (((25, 5), "l"), (25, "b")),
    views: (((7, 5), "d"), ((7, 4), "i")),
    complex_parts: ((9, "D"), (9, "F")),
}


@kernel
def transpose(out, a):
    tile = kernel.shared_array((8, 9), a.dtype)
    x, y = kernel.thread_index(0), kernel.thread_index(1)
    left, top = kernel.block_index(0) * 8, kernel.block_index(1) * 8
    if top + y < a.shape[0] and left + x < a.shape[1]:
        tile[y, x] = a[top + y, left + x]
    kernel.barrier()
    if left + y < out.shape[0] and top + x < out.shape[1]:
        out[left + y, top + x] = tile[x, y]


def wave_sum(value):
    distance = kernel.wave_size() // 2
    while distance:
        value += kernel.shuffle_down(value, distance)
        distance //= 2
    return value


@kernel
def total(out, a):
    partial = kernel.shared_array(None, out.dtype)
    mine = out.dtype.type(0)
    for i in range(kernel.global_index(), a.size, kernel.global_size()):
        mine += a[i]
    mine = wave_sum(mine)
    if kernel.lane_index() == 0:
        partial[kernel.thread_index() // kernel.wave_size()] = mine
    kernel.barrier()
    if kernel.thread_index() == 0:
        for value in partial:
            kernel.atomic_add(out, (), value)


@kernel
def lanes(out, votes, a):
    i = kernel.global_index()
    out[i, 0] = kernel.shuffle(a[i], 3)
    out[i, 1] = kernel.shuffle_up(a[i], 2)
    out[i, 2] = kernel.wave_size()
    votes[i] = kernel.ballot(a[i] > 0)


@kernel
def atomics(bits, reals, halves, tickets, a):
    i = kernel.global_index()
    kernel.atomic_min(bits, 0, a[i])
    kernel.atomic_max(bits, 1, a[i])
    kernel.atomic_and(bits, 2, a[i] | 5)
    kernel.atomic_or(bits, 3, a[i] & 12)
    kernel.atomic_xor(bits, 4, a[i])
    kernel.atomic_add(bits, 5, kernel.atomic_exchange(bits, 6, a[i]))
    if kernel.atomic_compare_exchange(bits, 7, 0, 1) == 0:
        kernel.atomic_add(bits, 8, 1)
    kernel.fence()
    tickets[kernel.atomic_add(bits, -1, 1)] = i
    kernel.atomic_min(reals, (0, 1), a[i])
    kernel.atomic_add(reals, (1, 0), a[i])
    kernel.atomic_add(halves, i % 3, 1)


@kernel
def medians(out, a):
    i = kernel.global_index()
    if i >= len(a):
        return
    ordered = kernel.local_array(5, a.dtype)
    for k in range(5):
        value = a[i, k]
        while k and ordered[k - 1] > value:
            ordered[k] = ordered[k - 1]
            k -= 1
        ordered[k] = value
    out[i] = ordered[2]


@kernel
def functions(out, a):
    i = kernel.global_index()
    x = a[i]
    out[i, 0] = math.erf(x) + math.gamma(abs(x) + 1) + math.log(abs(x) + 2, 3) + math.atan2(x, 2)
    out[i, 1] = numpy.exp(numpy.sin(x)) + numpy.hypot(x, 1) + abs(x) ** 0.3
    out[i, 2] = abs(numpy.exp(1j * x) * (x + 2j) / (3 - 1j))
