"""The lengths at which a transform is fast: those with only small prime factors."""

import operator
from collections.abc import Sequence

_LIMIT = 2**60


def _odd_products(primes: Sequence[int], limit: int) -> list[int]:
    products = [1]
    for prime in primes:
        for product in products:  # which grows meanwhile
            if product * prime <= limit:
                products.append(product * prime)
    return products


def nearest(name: str, target: int, odd_primes: Sequence[int], upward: bool) -> int:
    """Return the nearest number on one side of `target` that is a product of twos and these primes."""
    n = operator.index(target)
    if not 0 <= n <= _LIMIT:
        raise ValueError(f"{name}: the target length must be between 0 and 2**60, not {n}")
    if n == 0:
        return 0
    if upward:
        return min(odd << ((n - 1) // odd).bit_length() for odd in _odd_products(odd_primes, 2 * n))
    return max(odd << (n // odd).bit_length() - 1 for odd in _odd_products(odd_primes, n))


def next_fast_len(target: int, real: bool = False) -> int:
    """Return the least length from `target` up with no prime factor above 11, or for a real transform above 5."""
    return nearest("next_fast_len", target, (3, 5) if real else (3, 5, 7, 11), upward=True)


def prev_fast_len(target: int, real: bool = False) -> int:
    """Return the greatest length up to `target` of those that `next_fast_len` gives."""
    return nearest("prev_fast_len", target, (3, 5) if real else (3, 5, 7, 11), upward=False)
