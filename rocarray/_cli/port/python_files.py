"""Ports one Python file: its imports, the names that it uses, and the kernels in its strings."""

import ast
import re
from collections.abc import Callable, Iterator

from rocarray._cli.port import imports, names
from rocarray._cli.port.obstacles import obstacles
from rocarray._cli.port.python_source import LINE_END, PythonSource
from rocarray._cli.port.results import Problem

_KERNEL = re.compile(r"\b__(global|device)__\b")
_FRAGMENT = re.compile(r"^\s*#\s*include\b|\b(__)?asm(__)?\b[\w\s]*\(\s*\"|\btex[123]D\w*\s*[<(]", re.MULTILINE)
_COMPUTED = "__computed__"  # stands for a field of an f-string


def port(data: bytes, has_header: Callable[[str], bool]) -> tuple[bytes, list[Problem]]:
    source = PythonSource(data)
    problems = [*names.missing(source.tree), *imports.names_as_text(source.tree)]
    for node, text in _strings(source.tree):
        problems += _in_kernel(source, node, text, has_header)
    return source.edited(list(imports.rewrites(source))), problems


def _strings(tree: ast.Module) -> Iterator[tuple[ast.expr, str]]:
    """Each string literal and its value, apart from docstrings."""
    passed: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            passed.add(node.value)
        elif isinstance(node, ast.JoinedStr):
            passed.update(node.values)
            parts = (str(part.value) if isinstance(part, ast.Constant) else _COMPUTED for part in node.values)
            yield node, "".join(parts)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in passed:
            yield node, node.value


def _in_kernel(source: PythonSource, node: ast.expr, text: str, has_header: Callable[[str], bool]) -> Iterator[Problem]:
    is_whole = bool(_KERNEL.search(text))
    if not is_whole and not _FRAGMENT.search(text):
        return
    start, end = source.span(node)
    for finding in obstacles(text, has_header):
        subject = text[finding.start : finding.end]
        is_template = _COMPUTED in subject or not re.fullmatch(r'[<"][\w./+-]+[>"]', subject)
        if (finding.kind == "header" and is_template) or (finding.kind in ("header", "launch") and not is_whole):
            continue  # it is filled in later, or may be C for the host
        # Escapes and joined literals shift the value's lines, so find the same occurrence in what is written.
        word = re.compile(re.escape(re.split(r"[\s(\"]", subject.lstrip('"'))[0]))
        earlier = len(word.findall(text, 0, finding.start))
        places = [match.start() for match in word.finditer(source.text, start, end)]
        place = places[earlier] if earlier < len(places) else start
        yield Problem(node.lineno + len(LINE_END.findall(source.text, start, place)), finding.message)
