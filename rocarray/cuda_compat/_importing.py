"""Makes `import cupy` and `import cupyx` find this package, in one process and on request."""

import functools
import importlib
import multiprocessing.spawn
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from rocarray.cuda_compat._names import PACKAGE, cupy_name, explain, is_private, own_name


class _Alias:
    """The loader of a second name for a module, which is not run again."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        sys.modules[placeholder.__name__] = self.module


def _module_for(name: str) -> ModuleType | None:
    top, *parts = name.split(".")
    if top == "cupy_backends" or is_private(name):
        return None
    found: Any = importlib.import_module(own_name(top))
    for part in parts:
        found = getattr(found, part, None)
    return found if isinstance(found, ModuleType) else None


class _Finder:
    """Finds the modules that have no file of their own here, and explains those that we lack."""

    def __init__(self) -> None:
        self.tops: tuple[str, ...] = ()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name.startswith(f"{PACKAGE}."):
            parent = sys.modules[name.rpartition(".")[0]]
            if cupy_name(parent.__name__).startswith("cupy") and PathFinder.find_spec(name, path):
                return None
        elif name.partition(".")[0] not in self.tops:
            return None
        if module := _module_for(cupy_name(name)):
            return ModuleSpec(name, _Alias(module))  # type: ignore[arg-type]
        # `importlib.util.find_spec` is how libraries probe for optional parts, and it must answer, not raise.
        if sys._getframe(2).f_code.co_name == "_find_and_load_unlocked":
            raise ModuleNotFoundError(explain(cupy_name(name)))
        return None


_finder = _Finder()
sys.meta_path.insert(0, _finder)


class _InstallWhenUnpickled:
    def __reduce__(self) -> tuple[Any, ...]:
        return install, ()


def _extend_to_children() -> None:
    """A spawned child imports the main script again, after it has unpickled this data."""
    prepare = multiprocessing.spawn.get_preparation_data

    @functools.wraps(prepare)
    def with_install(name: str) -> dict[str, Any]:
        return {**prepare(name), PACKAGE: _InstallWhenUnpickled()}

    multiprocessing.spawn.get_preparation_data = with_install


def install() -> None:
    """Make `import cupy` and `import cupyx` give this package, in this process and its `multiprocessing` children."""
    package = sys.modules[PACKAGE]
    if _finder.tops:
        return
    if sys.modules.get("cupy") not in (None, package):
        raise RuntimeError("install: CuPy itself has been imported already; call install() before anything imports it")
    _finder.tops = ("cupy", "cupyx", "cupy_backends")
    sys.meta_path.remove(_finder)
    sys.meta_path.insert(0, _finder)
    package.__name__ = "cupy"  # generic code asks `xp.__name__`
    sys.modules["cupy"] = package
    _extend_to_children()
