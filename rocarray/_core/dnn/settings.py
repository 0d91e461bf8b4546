"""The process's choices about the library for neural networks, which `rocarray.backends` makes public."""

import dataclasses
import numbers
from typing import Any

OPERATIONS = frozenset({"convolution", "average_pooling", "max_pooling", "batch_norm"})


@dataclasses.dataclass(slots=True)
class Settings:
    """Each is checked when it is set."""

    enabled: bool = True
    benchmark: bool = False
    deterministic: bool = False
    allow_tf32: bool = False
    workspace_limit: int | None = None
    operations: frozenset[str] = frozenset({"convolution"})  # our kernels for the rest fuse, and keep NaN and precision

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in NAMES:
            raise AttributeError(f"there is no setting {name!r}: the settings are {', '.join(NAMES)}")
        if name == "operations":
            value = frozenset([value] if isinstance(value, str) else value)
            if not value <= OPERATIONS:
                unknown = ", ".join(sorted(map(repr, value - OPERATIONS)))
                raise ValueError(f"operations are among {', '.join(sorted(OPERATIONS))}, and not {unknown}")
        elif name == "workspace_limit":
            if not (value is None or (isinstance(value, numbers.Integral) and 0 <= int(value) < 2**63)):
                raise ValueError(f"workspace_limit is a number of bytes or None, not {value!r}")
        elif value not in (False, True):
            raise TypeError(f"{name} is True or False, not {value!r}")
        else:
            value = bool(value)
        object.__setattr__(self, name, value)


NAMES = tuple(field.name for field in dataclasses.fields(Settings))
settings = Settings()
