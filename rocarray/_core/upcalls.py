"""The one table through which array methods and NumPy's protocols reach the layers above them."""

from collections.abc import Callable, Mapping
from typing import Any


class _Routines(dict[str, Callable[..., Any]]):
    load_rest: Callable[[str], None] | None = None  # registers a routine that is not loaded at import, with others
    load_submodule: Callable[[str], object] | None = None  # registers the routines of "fft", if there is such a thing

    def find(self, name: str) -> Callable[..., Any] | None:
        if name not in self and "." in name and self.load_submodule:
            self.load_submodule("scipy.special" if name.startswith("scipy.special.") else name.partition(".")[0])
        if name not in self and (load_rest := self.load_rest):
            load_rest(name)
        return self.get(name)

    def __missing__(self, name: str) -> Callable[..., Any]:
        if routine := self.find(name):
            return routine
        raise NotImplementedError(f"rocarray has no {name}")


# By the name under `numpy`: "mean", "matmul", "linalg.solve".
ROUTINES = _Routines()


def register(namespace: Mapping[str, Any], prefix: str = "") -> None:
    """Enter the public functions and ufuncs of a namespace. `prefix` is "linalg." for `rocarray.linalg`.

    What the namespace takes from NumPy as it is stays out: NumPy would hand the call straight back.
    """
    for name, value in namespace.items():
        from_numpy = (getattr(value, "__module__", None) or "").partition(".")[0] == "numpy"
        if callable(value) and not name.startswith("_") and not from_numpy:
            ROUTINES[prefix + name] = value
