"""The public names and parameters. Run this file to add what is new to the record, from which nothing may go."""

import argparse
import importlib
import inspect
import io
import pickle
import pkgutil
import re
import textwrap
from pathlib import Path
from types import ModuleType

import rocarray
from rocarray import _cli
from rocarray._core.preferences import SETTINGS

RECORD = Path(__file__).with_name("surface.txt")
Parameter = inspect.Parameter
SPECIAL = {"__enter__", "__exit__", "__call__", "__len__", "__iter__", "__getitem__", "__setitem__", "__dlpack__"}


def public_modules(package=rocarray):
    """Yield every module whose path has no underscore, with `cuda_compat` last."""
    yield package
    found = [each for each in pkgutil.iter_modules(package.__path__) if not each.name.startswith("_")]
    for each in sorted(found, key=lambda each: each.name == "cuda_compat"):
        module = importlib.import_module(f"{package.__spec__.name}.{each.name}")
        yield from public_modules(module) if each.ispkg else [module]


def offered(module):
    """The module's public names with their values, other than modules."""
    values = {name: getattr(module, name) for name in dir(module) if not name.startswith("_")}
    return {name: value for name, value in values.items() if not isinstance(value, ModuleType)}


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("rocarray")


def globals_in(value):
    """The modules and names that a pickle of `value` holds."""
    found = []

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            found.append((module, name))
            return super().find_class(module, name)

    Noting(io.BytesIO(pickle.dumps(value))).load()
    return found


def parameters(value):
    """The signature of one of our callables as text, with `...` for a default that is no literal. Otherwise ""."""
    if not callable(value) or not is_ours(inspect.unwrap(value)) or isinstance(value, rocarray.ufunc):
        return ""
    if isinstance(value, type) and not any(map(is_ours, (value.__init__, value.__new__))):
        return ""
    try:
        found = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return ""

    def plain(each):
        is_literal = each.default is Parameter.empty or type(each.default) in (type(None), bool, int, float, str)
        return each.replace(annotation=Parameter.empty, default=each.default if is_literal else ...)

    return str(inspect.Signature([plain(each) for each in found if each.name != "self"])).replace("Ellipsis", "...")


def _members(kind, classes):
    """Yield the names that a class has from our code, but for those that it inherits from another of `classes`."""
    for name in dir(kind):
        owner = next((each for each in kind.__mro__ if name in vars(each)), object)
        is_inherited = any(each in classes and issubclass(each, owner) for each in kind.__mro__[1:])
        is_public = not name.startswith("_") or name in SPECIAL
        if is_public and is_ours(owner) and not is_inherited and hasattr(kind, name):
            yield name


def _python_names():
    """Yield each module's or class's path, a name in it, and the signature unless an earlier name had that value."""
    seen, classes = {}, {}

    def entry(path, name, value):
        is_new = seen.setdefault(id(value), (value, path, name))[1:] == (path, name)
        return path, name, parameters(value) if is_new and not name.startswith("_") else ""

    for module in public_modules():
        path = module.__spec__.name
        shortcuts = {name: getattr(module, name) for name in getattr(module, "_SHORTCUTS", ())}
        for name, value in (offered(module) | shortcuts).items():
            yield entry(path, name, value)
            classes.setdefault(value if isinstance(value, type) else type(value), f"{path}:{name}")
    for kind, path in classes.items():
        yield from (entry(path, name, getattr(kind, name)) for name in _members(kind, classes))


def command_names():
    """Yield the settings, and the flags of each command, as `_python_names` would."""
    yield from (("the settings", name, "") for name in SETTINGS)
    for name in _cli.SUBCOMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"rocarray._cli.{name}.command").add_arguments(parser)
        yield from ((f"the command {name}", flag, "") for flag in re.findall(r"--[\w-]+", parser.format_usage()))


def read(text):
    """Return `{path: {name: signature}}`. Under each `[path]`, a line has one function, or any number of bare names."""
    record = {}
    for line in filter(None, text.splitlines()):
        name, bracket, rest = line.partition("(")
        if line.startswith("["):
            section = record[line[1:-1]] = {}
        else:
            section.update(dict.fromkeys(name.split(), bracket + rest))
    return record


def _write(record):
    for path, section in record.items():
        yield f"[{path}]"
        yield from textwrap.wrap(" ".join(name for name in section if not section[name]), 120, break_on_hyphens=False)
        yield from (name + signature for name, signature in section.items() if signature)


def _parse(signature):
    return inspect.signature(eval(f"lambda {signature[1:-1]}: 0", {"inf": float("inf"), "nan": "nan"})).parameters


def broken_calls(old, new):
    """Yield each reason why a call that suited the signature `old` fails, or means something else, under `new`."""
    before, now = _parse(old), _parse(new)
    by_position = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    positional = [each for each in now.values() if each.kind in by_position]
    matched = set()
    for place, was in enumerate(before.values()):
        if was.kind in by_position:
            found = positional[place] if place < len(positional) else None
            if found and was.kind != Parameter.POSITIONAL_ONLY and (found.name, found.kind) != (was.name, was.kind):
                found = None
        elif was.kind == Parameter.KEYWORD_ONLY:
            found = now.get(was.name)
            found = found if found and found.kind in (was.kind, Parameter.POSITIONAL_OR_KEYWORD) else None
        else:
            found = next((each for each in now.values() if each.kind == was.kind), None)
        if found is None:
            yield f"{was.name} is gone, or has moved"
            continue
        matched.add(found.name)
        if was.default is not Parameter.empty and found.default != was.default:
            yield f"the default of {was.name} has changed"
    for each in now.values():
        is_variadic = each.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
        if each.name not in matched and each.default is Parameter.empty and not is_variadic:
            yield f"{each.name} is new and required"


def broken_promises(record):
    """Yield what a record offered, and the package no longer does."""
    commands = {(path, name) for path, name, _ in command_names()}
    for path, section in record.items():
        for name, old in section.items():
            if (path, name) in commands:
                continue
            try:
                value = getattr(_resolve(path), name)
            except (AttributeError, ImportError, ValueError):
                yield f"{path}: {name} is gone"
                continue
            if old and (new := parameters(value)) != old:
                yield from (f"{path}: {name}: {reason}" for reason in broken_calls(old, new or "()"))


def _resolve(path):
    found = pkgutil.resolve_name(path if ":" in path else f"{path}:")
    return found if isinstance(found, type | ModuleType) else type(found)


if __name__ == "__main__":
    record = read(RECORD.read_text()) if RECORD.exists() else {}
    if broken := list(broken_promises(record)):
        raise SystemExit("\n".join(broken))
    for path, name, signature in [*_python_names(), *command_names()]:
        section = record.setdefault(path, {})
        section[name] = signature or section.get(name, "")
    RECORD.write_text("\n".join(_write(record)) + "\n")
