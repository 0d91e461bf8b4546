"""Translates the expressions of one call of a function."""

import abc
import ast
import builtins
import functools
import operator
from collections.abc import Sequence
from types import CellType, FunctionType
from typing import Any

from rocarray._core.dtypes import device_dtype
from rocarray._core.user_kernels.python import arrays, calls, library
from rocarray._core.user_kernels.python.arithmetic import operate, part, truth
from rocarray._core.user_kernels.python.joins import Variables, choose
from rocarray._core.user_kernels.python.refusal import USER_ERRORS, Place, Refusal
from rocarray._core.user_kernels.python.values import (
    Array,
    Constant,
    Intrinsic,
    Number,
    Register,
    Tuple,
    Unusable,
    Value,
    describe,
    is_known,
    known,
)
from rocarray._core.user_kernels.python.writer import Writer

UFUNC_NAMES: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power"},
    **{ast.FloorDiv: "floor_divide", ast.Mod: "remainder", ast.LShift: "left_shift", ast.RShift: "right_shift"},
    **{ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor"},
    **{ast.USub: "negative", ast.UAdd: "positive", ast.Invert: "invert"},
    **{ast.Eq: "equal", ast.NotEq: "not_equal", ast.Lt: "less", ast.LtE: "less_equal"},
    **{ast.Gt: "greater", ast.GtE: "greater_equal"},
}
_SYNTAX: dict[type, str] = {
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), "a comprehension"),
    **dict.fromkeys((ast.FunctionDef, ast.Lambda), "a nested function"),
    **dict.fromkeys((ast.Import, ast.ImportFrom), "`import`"),
    **{ast.List: "a list", ast.Dict: "a dict", ast.Set: "a set", ast.JoinedStr: "an f-string", ast.NamedExpr: "`:=`"},
    **{ast.BinOp: "`@`", ast.AugAssign: "this assignment", ast.Attribute: "assignment to an attribute"},
    **{ast.Starred: "`*` here", ast.keyword: "`**`", ast.Delete: "`del`", ast.ClassDef: "`class`"},
}
TRUE, FALSE = Constant(True), Constant(False)


def unsupported(node: ast.AST) -> SyntaxError:
    what = _SYNTAX.get(type(node), f"`{type(node).__name__.lower()}`")
    return SyntaxError(f"{what} is not supported in code for a device")


def bound_flag(name: str) -> str:
    """The hidden variable by which exact code knows whether `name` has been assigned."""
    return f"{name} is bound"


def _global(function: FunctionType, name: str) -> Any:
    for scope in (function.__globals__, vars(builtins)):
        if name in scope:
            return scope[name]
    raise NameError(f"name {name!r} is not defined")


def _contents(cell: CellType, name: str) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        raise NameError(f"name {name!r} has no value yet") from None


class Expressions(abc.ABC):
    def __init__(self, writer: Writer, function: FunctionType, variables: Variables) -> None:
        self.writer, self.function, self.variables = writer, function, variables

    @abc.abstractmethod
    def inline(self, function: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value: ...

    def place(self, node: ast.stmt | ast.expr) -> Place:
        return Place(self.function.__code__.co_filename, self.function.__code__.co_name, node)

    def value(self, node: ast.expr) -> Value:
        try:
            value = self._value(node)
            if isinstance(value, Constant) and isinstance(value.value, Register):
                return calls.call(self.writer, value.value, (), {}, self.inline)
            return value
        except USER_ERRORS as error:
            raise Refusal(error, [self.place(node)]) from None

    def condition(self, node: ast.expr) -> Constant | Number:
        """Whether an expression is true. The operands of `and` and `or` then need no common type."""
        if isinstance(node, ast.BoolOp):
            return truth(self.writer, self._boolean(node.op, node.values, as_condition=True))
        return truth(self.writer, self.value(node))

    def _value(self, node: ast.expr) -> Value:
        writer = self.writer
        match node:
            case ast.Constant(value):
                return Constant(value)
            case ast.Name(name):
                return self._name(name)
            case ast.Tuple(items):
                return Tuple(self._spread(items))
            case ast.UnaryOp(ast.Not(), operand):
                return self._negation(self.condition(operand))
            case ast.UnaryOp(op, operand):
                return operate(writer, UFUNC_NAMES[type(op)], self.value(operand))
            case ast.BinOp(left, op, right) if type(op) in UFUNC_NAMES:
                return operate(writer, UFUNC_NAMES[type(op)], self.value(left), self.value(right))
            case ast.BoolOp(op, operands):
                return self._boolean(op, operands, as_condition=False)
            case ast.Compare(left, ops, others):
                return self._chain(self.value(left), ops, others)
            case ast.IfExp(test, body, orelse):
                return choose(writer, self.condition(test), lambda: self.value(body), lambda: self.value(orelse))
            case ast.Attribute(owner, name):
                return self._attribute(self.value(owner), name)
            case ast.Slice(lower, upper, step):
                parts = arrays.Slice(tuple(self.value(each or ast.Constant(None)) for each in (lower, upper, step)))
                return Constant(slice(*known(parts, "a slice"))) if is_known(parts) else parts
            case ast.Subscript(owner, index):
                container, key = self.value(owner), self.value(index)
                if isinstance(container, Array):
                    return arrays.get(writer, container, key)
                return arrays.item(writer, container, key)
            case ast.Call():
                return self._call(node)
        raise unsupported(node)

    def _name(self, name: str) -> Value:
        code = self.function.__code__
        if name in self.variables:
            value, bound = self.variables[name], self.variables.get(bound_flag(name))
            if isinstance(value, Unusable):
                raise TypeError(f"the variable {name!r} {value.reason}")
            if isinstance(bound, Number):
                self.writer.fault(f"!{bound.code}")
            return value
        if name in code.co_varnames or name in code.co_cellvars:
            raise NameError(f"the variable {name!r} is read before any assignment to it")
        if name in code.co_freevars and self.function.__closure__:
            return self.writer.captures.read(_contents, self.function.__closure__[code.co_freevars.index(name)], name)
        return self.writer.captures.read(_global, self.function, name)

    def _spread(self, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
        values: list[Value] = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            value = self.value(node.value if isinstance(node, ast.Starred) else node)
            values += arrays.items_of(self.writer, value) if is_starred else [value]
        return tuple(values)

    def _negation(self, flag: Constant | Number) -> Value:
        if isinstance(flag, Constant):
            return Constant(not flag.value)
        return self.writer.define("?", f"!{flag.code}", True)

    def _boolean(self, op: ast.boolop, nodes: Sequence[ast.expr], as_condition: bool) -> Value:
        first = self.condition(nodes[0]) if as_condition else self.value(nodes[0])
        if len(nodes) == 1:
            return first
        branches = [lambda: self._boolean(op, nodes[1:], as_condition), lambda: first]
        return choose(self.writer, truth(self.writer, first), *branches[:: 1 if isinstance(op, ast.And) else -1])

    def _chain(self, left: Value, ops: Sequence[ast.cmpop], others: Sequence[ast.expr]) -> Value:
        other = others[0]
        if isinstance(ops[0], ast.In | ast.NotIn) and isinstance(other, ast.List | ast.Set):
            right: Value = Tuple(self._spread(other.elts))
        else:
            right = self.value(other)
        result = self._compare(left, ops[0], right)
        if len(ops) == 1:
            return result
        holds = truth(self.writer, result)
        return choose(self.writer, holds, lambda: self._chain(right, ops[1:], others[1:]), lambda: result)

    def _compare(self, left: Value, op: ast.cmpop, right: Value) -> Value:
        writer = self.writer
        if type(op) in UFUNC_NAMES:
            return operate(writer, UFUNC_NAMES[type(op)], left, right)
        if isinstance(op, ast.Is | ast.IsNot):
            known_ones = [each.value for each in (left, right) if isinstance(each, Constant)]
            if len(known_ones) < 2 and not any(each is None for each in known_ones):
                raise TypeError("`is` compares only constants, or a value with None: use ==")
            found: Value = Constant(len(known_ones) == 2 and known_ones[0] is known_ones[1])
        elif is_known(left) and is_known(right):
            found = writer.captures.read(operator.contains, known(right, "a sequence"), known(left, "an item"))
        else:
            found = FALSE
            for each in arrays.items_of(writer, right):
                found = operate(writer, "bitwise_or", found, truth(writer, operate(writer, "equal", left, each)))
        return found if isinstance(op, ast.Is | ast.In) else self._negation(truth(writer, found))

    def _attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Constant):
            is_property = isinstance(getattr(type(owner.value), name, None), property)
            if self.writer.rules.exact and is_property and not library.name_in_numpy(type(owner.value)):
                raise TypeError(f"{name} is a property, which may give each element another value")
            return self.writer.captures.read(getattr, owner.value, name)
        if isinstance(owner, Array):
            return arrays.attribute(self.writer, owner, name)
        if isinstance(owner, Number):
            if name in ("real", "imag"):
                return part(self.writer, owner, name)
            if name == "conjugate":
                return Constant(Intrinsic(functools.partial(library.conjugate, owner), name))
            if name == "dtype" and not owner.weak and not (owner.mixed and not self.writer.rules.in_kernel):
                return Constant(device_dtype(owner.char))
        raise AttributeError(f"on a device, {describe(owner)} has no attribute {name!r}")

    def _call(self, node: ast.Call) -> Value:
        function = known(self.value(node.func), "a function")
        arguments, keywords = self._spread(node.args), {}
        for keyword in node.keywords:
            if keyword.arg is None:
                raise unsupported(keyword)
            keywords[keyword.arg] = self.value(keyword.value)
        try:
            return calls.call(self.writer, function, arguments, keywords, self.inline)
        except Refusal as refusal:
            refusal.places.append(self.place(node))
            raise
