"""Imports one module when another has been imported, without importing that other."""

import importlib
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def load_after(adapters: Mapping[str, str]) -> None:
    """Import each value of `adapters` as soon as the module that is its key has been."""
    sys.meta_path.insert(0, _Watcher(adapters))
    for library, adapter in adapters.items():
        if sys.modules.get(library) is not None:
            _load(adapter, library)


def _load(adapter: str, library: str) -> None:
    try:
        importlib.import_module(adapter)
    except Exception as error:  # a release that the adapter does not fit must leave both libraries importable
        message = f"rocarray could not register its arrays with {library}: {type(error).__name__}: {error}"
        warnings.warn(message, RuntimeWarning, stacklevel=1)


class _Watcher:
    """An entry of `sys.meta_path`. It leaves finding to the entries after it, and wraps the loader that they give."""

    def __init__(self, adapters: Mapping[str, str]) -> None:
        self._adapters = adapters

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._adapters:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec.loader, self._adapters[name])  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    """Runs a module with its own loader, then loads the adapter. The module keeps no trace of this one."""

    def __init__(self, loader: Any, adapter: str) -> None:
        self._loader, self._adapter = loader, adapter

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _load(self._adapter, module.__name__)
