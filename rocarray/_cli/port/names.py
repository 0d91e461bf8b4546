"""Finds the names of CuPy's that a Python file uses and rocarray lacks."""

import ast
from collections import ChainMap
from collections.abc import Iterator

from rocarray._cli.port.imports import imported_by_call
from rocarray._cli.port.results import Problem
from rocarray.cuda_compat._names import advice, cupy_name

_PACKAGES = ("cupy", "cupyx", "cupy_backends")
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)

Meanings = dict[str, str | None]  # each variable's dotted name in CuPy, or None if it is something else


def missing(tree: ast.Module) -> Iterator[Problem]:
    scopes: list[tuple[ast.AST, ChainMap[str, str | None]]] = [(tree, ChainMap())]
    for scope, outer in scopes:
        nodes = list(_nodes_of(scope))
        meanings = outer.new_child(_meanings(nodes, outer))
        inherited = outer if isinstance(scope, ast.ClassDef) else meanings
        scopes += [(node, inherited) for node in nodes if isinstance(node, _SCOPES)]
        for line, name in _uses(nodes, meanings):
            if message := advice(_shortest_missing(name)):
                yield Problem(line, message)


def _shortest_missing(name: str) -> str:
    """For `cupy.nothing.T`, the advice is about `cupy.nothing`."""
    parts = name.split(".")
    prefixes = (".".join(parts[:count]) for count in range(2, len(parts) + 1))
    return next((prefix for prefix in prefixes if advice(prefix)), name)


def _nodes_of(scope: ast.AST) -> Iterator[ast.AST]:
    """In the order of the text, without what is inside further scopes."""
    waiting = list(ast.iter_child_nodes(scope))[::-1]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def _in_cupy(name: str) -> str | None:
    name = cupy_name(name)
    return name if name.partition(".")[0] in _PACKAGES else None


def _imports(node: ast.AST) -> Iterator[tuple[ast.alias, str, str | None, str | None]]:
    """For each name in an import: the variable, what it comes to mean, and what has to exist."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield alias, alias.asname or top, _in_cupy(alias.name if alias.asname else top), _in_cupy(alias.name)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            name = None if node.level else _in_cupy(f"{node.module}.{alias.name}".removesuffix(".*"))
            handed_on = alias.name if alias.name in _PACKAGES else None  # as in `from .backend import cupy`
            yield alias, alias.asname or alias.name, name or handed_on, name


def _meanings(nodes: list[ast.AST], outer: ChainMap[str, str | None]) -> Meanings:
    """A variable that is ever bound to CuPy counts as CuPy: the other branch is usually `cp = None`, or NumPy."""
    meanings: Meanings = {}
    for node in nodes:
        if isinstance(node, ast.arg):
            meanings.setdefault(node.arg, None)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            meanings.setdefault(node.id, None)
        elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            literal = imported_by_call(node.value)
            meaning = _in_cupy(str(literal.value)) if literal else _dotted(node.value, outer.new_child(meanings))
            if meaning in _PACKAGES:  # as in `xp = cp`; other variables are given too many kinds of value
                meanings[target.id] = meaning
        for _, variable, meaning, _ in _imports(node):
            meanings[variable] = meaning or meanings.get(variable)
    shared = {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    return {name: meaning for name, meaning in meanings.items() if meaning or name not in shared}


def _dotted(node: ast.AST, meanings: ChainMap[str, str | None]) -> str | None:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    first = meanings.get(node.id) if isinstance(node, ast.Name) else None
    return first and ".".join([first, *reversed(parts)])


def _uses(nodes: list[ast.AST], meanings: ChainMap[str, str | None]) -> Iterator[tuple[int, str]]:
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)}
    for node in nodes:
        yield from ((alias.lineno, needed) for alias, _, _, needed in _imports(node) if needed)
        if (literal := imported_by_call(node)) and (name := _in_cupy(str(literal.value))):
            yield literal.lineno, name
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and node not in inner:  # noqa: SIM102
            if name := _dotted(node, meanings):
                yield node.lineno, name
