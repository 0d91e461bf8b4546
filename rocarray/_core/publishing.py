"""What a release has to keep: the names that a public module offers, and those that pickles hold."""

import pickle
import sys
from typing import Any, NoReturn

VERSION = 1  # of the pickles of `Versioned` objects


def publish(namespace: dict[str, Any], *results: type) -> None:
    """Finish a public module, given its `globals()`.

    What it offers takes its name, which pickles hold, so private files stay free to move. So do the `results`, types
    that its functions return, under an underscore. `dir` leaves out what it only imports.
    """
    module = namespace["__name__"]
    for name in namespace.get("__all__") or [name for name in list(namespace) if name[0] != "_"]:
        value = namespace.get(name)
        _adopt(value, module, name)
        if isinstance(value, type) and value.__module__ == module:
            for attribute, member in vars(value).items():
                if attribute[0] != "_":
                    _adopt(getattr(member, "__func__", member), module, f"{name}.{attribute}")
    for result in results:
        result.__module__, result.__qualname__ = module, f"_{result.__name__}"
        namespace[result.__qualname__] = result
    if "__all__" in namespace:
        namespace.setdefault("__dir__", lambda: _offered(namespace))


def _adopt(value: Any, module: str, name: str) -> None:
    home = getattr(value, "__module__", None) or ""
    if home.startswith("rocarray.") and "._" in home and getattr(value, "__qualname__", None) == name:
        value.__module__ = module


def _offered(namespace: dict[str, Any]) -> list[str]:
    prefix = f"{namespace['__name__']}."
    others = (name for name in list(namespace) if name[0] == "_" or prefix + name in sys.modules)
    return sorted({*namespace["__all__"], *others})


class Versioned:
    """A base for objects that are pickled as their attributes. To rename one, or need a new one, is a new version."""

    def __reduce__(self) -> str | tuple[Any, ...]:
        return _unpickle_object, (VERSION, type(self)), self.__getstate__()


class Transient:
    """A base for objects that mean nothing in another process, and so have no stored format."""

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {type(self).__name__!r} object: it belongs to this process")


def _unpickle_object(version: int, kind: type) -> Any:
    """Make the instance that a pickle's attributes are put into."""
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this {kind.__name__} was pickled in format {version!r}, and this rocarray reads format {VERSION}: "
            "upgrade rocarray"
        )
    return object.__new__(kind)


_unpickle_object.__module__ = "rocarray"
