"""Rewrites imports of CuPy, so that each binds the same names to rocarray's modules."""

import ast
import re
from collections.abc import Iterator

from rocarray._cli.port.python_source import PythonSource
from rocarray._cli.port.results import Problem
from rocarray._core.user_kernels.dialect.lexer import Edit
from rocarray.cuda_compat._names import advice, own_name

_REPLACED = ("cupy", "cupyx")
_IMPORTING_CALLS = ("import_module", "find_spec", "importorskip")
_FIRST_NAME = re.compile(r"(?:from\b[\s\\]*)?(\w+)")


def rewrites(source: PythonSource) -> Iterator[Edit]:
    for node in ast.walk(source.tree):
        if isinstance(node, ast.ImportFrom) and not node.level and _top(node.module or "") in _REPLACED:
            yield _rename(source, node, _top(node.module or ""))
        elif isinstance(node, ast.Import):
            for alias in node.names:
                if _top(alias.name) in _REPLACED:
                    yield from _rewrite_alias(source, alias)
        elif (literal := imported_by_call(node)) and (top := _top(str(literal.value))) in _REPLACED:
            start, end = source.span(literal)
            if word := re.compile(rf"\b{top}\b").search(source.text, start, end):
                yield Edit(word.start(), word.end(), own_name(top))


def _top(module: str) -> str:
    return module.partition(".")[0]


def _rename(source: PythonSource, node: ast.ImportFrom | ast.alias, top: str) -> Edit:
    word = _FIRST_NAME.match(source.text, source.span(node)[0])
    assert word
    return Edit(word.start(1), word.end(1), own_name(top))


def _rewrite_alias(source: PythonSource, alias: ast.alias) -> Iterator[Edit]:
    top, (start, end) = _top(alias.name), source.span(alias)
    if alias.asname:
        yield _rename(source, alias, top)
    elif advice(alias.name) is None:  # `import a.b` binds `a`, and our submodules are there without being imported
        yield Edit(start, end, f"{own_name(top)} as {top}")
    else:  # it has to raise ImportError, which the program may be ready for
        yield Edit(start, end, f"{own_name(alias.name)} as {top}, {own_name(top)} as {top}")


def _called(node: ast.AST) -> str | None:
    return getattr(node.func, "attr", getattr(node.func, "id", None)) if isinstance(node, ast.Call) else None


def imported_by_call(node: ast.AST) -> ast.Constant | None:
    """The literal in a call such as `importlib.import_module("cupy")`."""
    if isinstance(node, ast.Call) and _called(node) in _IMPORTING_CALLS and node.args:
        first = node.args[0]
        if isinstance(first, ast.Constant) and isinstance(first.value, str):
            return first
    return None


def names_as_text(tree: ast.Module) -> Iterator[Problem]:
    """Where a module is told by the name "cupy", which ours has only after `install()`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare | ast.Subscript | ast.Call):
            beside = [part for child in ast.iter_child_nodes(node) for part in (child, *getattr(child, "elts", ()))]
            constants = (part for part in beside if isinstance(part, ast.Constant) and isinstance(part.value, str))
            literals = [part for part in constants if _top(str(part.value)) in _REPLACED]
            if literals and _asks_for_a_name(node):
                message = f"the module name {literals[0].value!r} is not rewritten: call rocarray.cuda_compat.install()"
                yield Problem(literals[0].lineno, f"{message} first, or test the module or the array itself")


def _asks_for_a_name(node: ast.AST) -> bool:
    attributes = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    return _called(node) == "__import__" or bool(attributes & {"modules", "__name__", "__module__"})
