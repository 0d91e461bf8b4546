"""The kinds of value that a setting takes. Each parser accepts text or a Python value, or says what it wants."""

import math
import os
import re
from typing import NamedTuple

MOST_THREADS = 4096
LEAST_SPLIT_MB = 2  # the pool takes no less from the driver at a time

_SWITCHES = dict.fromkeys(("1", "true", "on", "yes"), True) | dict.fromkeys(("0", "false", "off", "no"), False)
_UNITS = {"": 1, "b": 1} | {
    f"{prefix}{suffix}": base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("b", 1000), ("ib", 1024), ("", 1024))
}


class Amount(NamedTuple):
    """Some memory, as a number of bytes or as a share of a device's."""

    number: float
    is_share: bool

    def of(self, total: int) -> int:
        """The bytes on a device that has `total`."""
        return int(self.number * total if self.is_share else self.number)


def _number(given: object) -> float:
    try:
        return float(str(given))
    except ValueError:
        return math.nan


def text(given: object) -> str:
    if not isinstance(given, str) or not given.strip() or "\0" in given:
        raise ValueError("it must be a name, in quotes")
    return given.strip()


def folder(given: object) -> str:
    text(given)
    return os.path.abspath(os.path.expanduser(str(given)))


def switch(given: object) -> bool:
    if (value := _SWITCHES.get(str(given).strip().lower())) is None:
        raise ValueError("use 1 or 0 (or true/false, on/off, yes/no)")
    return value


def thread_count(given: object) -> int:
    count = _number(given)
    if not (count.is_integer() and 1 <= count <= MOST_THREADS):
        raise ValueError(f"use a whole number from 1 to {MOST_THREADS}")
    return int(count)


def fraction(given: object) -> float:
    if not 0 < (value := _number(given)) <= 1:
        raise ValueError("use a number above 0 and at most 1")
    return value


def split_size(given: object) -> float:
    if not (value := _number(given)) > LEAST_SPLIT_MB:
        raise ValueError(f"use a number of MiB above {LEAST_SPLIT_MB}")
    return value


def amount(given: object) -> Amount:
    if match := re.fullmatch(r"([\d._]+(?:e\+?\d+)?)\s*(%|[a-z]*)", str(given).strip().lower()):
        number, unit = _number(match[1]), match[2]
        if unit == "%" and 0 < number <= 100:
            return Amount(number / 100, True)
        if unit in _UNITS and 1 <= number * _UNITS[unit] < math.inf:
            return Amount(number * _UNITS[unit], False)
    raise ValueError("use a number of bytes, a size such as '6 GiB', or a share up to '100%'")
