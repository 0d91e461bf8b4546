"""Loads a package's submodules at first use, and says so when a name of SciPy's is not here."""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

_PACKAGE = "rocarray.scipy"


def explain(name: str) -> str:
    """Say what to do about a missing name, such as "rocarray.scipy.special.airy"."""
    module, _, last = name.rpartition(".")
    original = name.removeprefix("rocarray.")
    return f"{module} has no {last!r}: it covers a part of SciPy. For {original}, give SciPy itself array.get()"


def attributes(module: str, submodules: Sequence[str] = ()) -> Callable[[str], Any]:
    """Return a module's `__getattr__`. Assign it where type checkers do not look, or they accept any misspelling."""

    def find(name: str) -> Any:
        if name in submodules:
            return importlib.import_module(f"{module}.{name}")
        message = f"module {module!r} has no attribute {name!r}" if name[:1] == "_" else explain(f"{module}.{name}")
        raise AttributeError(message, name=name, obj=sys.modules[module])

    return find


class _LastFinder:
    """Explains an import that every other finder has failed at."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        # `importlib.util.find_spec` is how libraries probe for optional parts, and it must answer, not raise.
        importing = sys._getframe(2).f_code.co_name == "_find_and_load_unlocked"
        if importing and name.startswith(f"{_PACKAGE}.") and "._" not in name:
            raise ModuleNotFoundError(explain(name))  # given a `name`, `from ... import` would drop the message


sys.meta_path.append(_LastFinder())
