"""Modules that hold other modules in order or by name."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from rocarray.nn._module import Module


class _Ordered(Module):
    def __len__(self) -> int:
        return len(self._children())

    def __iter__(self) -> Iterator[Module]:
        return (child for _, child in self._children())

    def _entry(self, index: int) -> tuple[str, Module]:
        children = self._children()
        if not -len(children) <= operator.index(index) < len(children):
            raise IndexError(f"index {index} is out of range for a {type(self).__name__} of {len(children)} modules")
        return children[index]

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(self._entry(index)[0], self._checked(module))

    def __delitem__(self, index: int | slice) -> None:
        modules = list(self)
        del modules[index]
        self._renumber(modules)

    def _checked(self, module: object) -> Module:
        if not isinstance(module, Module):
            given = f"the class {module.__name__}" if isinstance(module, type) else f"a {type(module).__name__}"
            raise TypeError(f"{type(self).__name__} holds modules, not {given}")
        return module

    def _renumber(self, modules: list[Module]) -> None:
        for name, _ in self._children():
            delattr(self, name)
        self.extend(modules)

    def append(self, module: Module) -> Self:
        """Add a module at the end."""
        return self.extend([module])

    def extend(self, modules: Iterable[Module]) -> Self:
        """Add modules at the end."""
        number = len(self)
        for module in [self._checked(module) for module in modules]:
            while hasattr(self, str(number)):  # a slice keeps the names that it had
                number += 1
            self.add_module(str(number), module)
        return self

    def insert(self, index: int, module: Module) -> Self:
        """Add a module before the one at `index`."""
        modules = list(self)
        modules.insert(index, self._checked(module))
        self._renumber(modules)
        return self

    def pop(self, index: int = -1) -> Module:
        """Remove a module and return it."""
        _, module = self._entry(index)
        del self[index]
        return module


class Sequential(_Ordered):
    """Feeds each module the result of the one before. It takes the modules, or one dictionary of them by name."""

    def __init__(self, *modules: Any) -> None:
        super().__init__()
        if len(modules) == 1 and isinstance(modules[0], Mapping):
            for name, module in modules[0].items():
                self.add_module(name, self._checked(module))
        else:
            self.extend(modules)

    def __getitem__(self, index: int | slice) -> Any:
        return Sequential(dict(self._children()[index])) if isinstance(index, slice) else self._entry(index)[1]

    def forward(self, input: Any) -> Any:
        for _, module in self._children():
            input = module(input)
        return input


class ModuleList(_Ordered):
    """A list whose modules belong to the tree."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        self.extend(() if modules is None else modules)

    def __getitem__(self, index: int | slice) -> Any:
        return ModuleList(list(self)[index]) if isinstance(index, slice) else self._entry(index)[1]

    def __iadd__(self, modules: Iterable[Module]) -> Self:
        return self.extend(modules)


class ModuleDict(Module):
    """A dictionary whose modules belong to the tree."""

    def __init__(self, modules: Mapping[str, Module] | Iterable[tuple[str, Module]] | None = None) -> None:
        super().__init__()
        self.update({} if modules is None else modules)

    def __getitem__(self, key: str) -> Module:
        if key not in self:
            raise KeyError(key)
        return getattr(self, key)

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def __contains__(self, key: object) -> bool:
        return key in self._roles and isinstance(vars(self)[key], Module)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self._children())

    def keys(self) -> list[str]:
        """Return the names."""
        return [name for name, _ in self._children()]

    def values(self) -> list[Module]:
        """Return the modules."""
        return [module for _, module in self._children()]

    def items(self) -> list[tuple[str, Module]]:
        """Return the names with their modules."""
        return self._children()

    def update(self, modules: Mapping[str, Module] | Iterable[tuple[str, Module]]) -> None:
        """Add or replace modules."""
        for name, module in dict(modules).items():
            self[name] = module

    def pop(self, key: str) -> Module:
        """Remove a module and return it."""
        module = self[key]
        delattr(self, key)
        return module
