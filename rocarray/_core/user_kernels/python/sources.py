"""Find the syntax tree of a function, and make sure that it is the one that Python runs."""

import ast
import dis
import functools
import inspect
import linecache
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.Lambda

# How a call is compiled depends on the rest of the module, and padding on the numbering of names.
_INCIDENTAL = frozenset(("PUSH_NULL", "EXTENDED_ARG", "NOP", "NOT_TAKEN", "COPY_FREE_VARS"))


def definition(function: FunctionType) -> Definition:
    code = function.__code__
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise TypeError(f"{code.co_name} is a generator or a coroutine, which a device cannot run")
    linecache.getlines(code.co_filename, function.__globals__)  # a module's loader may be the only one to have them
    return _find(code, code.co_filename)


@functools.lru_cache(maxsize=1024)
def _find(code: CodeType, file: str) -> Definition:
    for _ in range(2):
        try:
            lines = inspect.findsource(code)[0]
        except OSError:
            raise ValueError(
                f"the source of {code.co_name} cannot be found: define it in a file or in a notebook"
            ) from None
        for node in _candidates(lines, code):
            if _compiles_to(node, code):
                return node
        linecache.checkcache(file)
    raise ValueError(
        f"the source of {code.co_name} in {file} has changed since it was loaded, or it uses a class's __private names"
    )


@functools.lru_cache(maxsize=8)
def _parse(text: str) -> list[Definition]:
    try:
        return [node for node in ast.walk(ast.parse(text)) if isinstance(node, Definition)]
    except SyntaxError:
        return []


def _candidates(lines: list[str], code: CodeType) -> list[Definition]:
    first = code.co_firstlineno
    nodes = _parse("".join(lines))
    if not nodes and first <= len(lines):  # the file is only partly Python, as a page of a manual is
        opening = "if 1:\n" if lines[first - 1][:1].isspace() else "\n"
        nodes = _parse("\n" * (first - 2) + opening * (first > 1) + "".join(inspect.getblock(lines[first - 1 :])))
    return [
        node
        for node in nodes
        if getattr(node, "name", "<lambda>") == code.co_name
        and min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) == first
    ]


def _compiles_to(node: Definition, code: CodeType) -> bool:
    if not all(name.isidentifier() for name in code.co_varnames):
        return True  # a test runner has rewritten its assertions
    outer = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
    assert isinstance(outer.body[0], ast.FunctionDef)
    if isinstance(node, ast.Lambda):
        outer.body[0].body = [ast.Expr(node)]
    else:
        outer.body[0].body = [node] if node.name in code.co_freevars else [ast.Global([node.name]), node]
    try:
        module = compile(ast.fix_missing_locations(outer), code.co_filename, "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return any(_steps(inner) == _steps(code) for inner in _inner(_inner(module)[0]))


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _steps(code: CodeType) -> list[object]:
    steps: list[object] = [code.co_varnames, code.co_argcount]
    for step in dis.get_instructions(code):
        if step.opname not in _INCIDENTAL:
            operand = step.argval
            if step.opcode in dis.hasjrel or isinstance(operand, CodeType):
                operand = None
            elif isinstance(operand, frozenset):
                operand = sorted(map(repr, operand))
            steps.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), repr(operand)))
    return steps
