"""Translates the statements of one call of a function. The functions that it calls are inlined."""

import ast
import inspect
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

from rocarray._core.user_kernels.python import arrays, iteration, joins, sources
from rocarray._core.user_kernels.python.arithmetic import operate
from rocarray._core.user_kernels.python.expressions import (
    FALSE,
    TRUE,
    UFUNC_NAMES,
    Expressions,
    bound_flag,
    unsupported,
)
from rocarray._core.user_kernels.python.joins import Edge, Variables
from rocarray._core.user_kernels.python.library import NONE
from rocarray._core.user_kernels.python.refusal import USER_ERRORS, Refusal
from rocarray._core.user_kernels.python.values import Constant, Number, Tuple, Unusable, Value, known
from rocarray._core.user_kernels.python.writer import Writer

_DEEPEST_CALL = 32
_MOST_ROUNDS = 12  # in which the types of a loop's variables must settle


class Exits(NamedTuple):
    """The paths that leave one round of a loop."""

    breaks: list[Edge]
    continues: list[Edge]


def _default(function: FunctionType, name: str) -> Any:
    if name in (function.__kwdefaults__ or {}):
        return (function.__kwdefaults__ or {})[name]
    code = function.__code__
    return (function.__defaults__ or ())[code.co_varnames.index(name) - code.co_argcount]


def _bind(writer: Writer, function: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]) -> Variables:
    signature = inspect.signature(function, follow_wrapped=False)
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise TypeError(f"{function.__name__}: {error}") from None
    variables: Variables = {}
    if writer.rules.exact:
        variables = {bound_flag(name): FALSE for name in function.__code__.co_varnames[len(signature.parameters) :]}
    for name, parameter in signature.parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            raise TypeError(f"{function.__name__}: **{name} is not supported in code for a device")
        if parameter.kind == parameter.VAR_POSITIONAL:
            variables[name] = Tuple(given.get(name, ()))
        else:
            variables[name] = given[name] if name in given else writer.captures.read(_default, function, name)
    return variables


def returns_of(
    writer: Writer,
    function: FunctionType,
    arguments: Sequence[Value],
    keywords: dict[str, Value],
    callers: tuple[FunctionType, ...] = (),
) -> list[Edge]:
    """Translate a call. Each path that returns has its value under the name ""."""
    if function in callers or len(callers) > _DEEPEST_CALL:
        raise ValueError(f"{function.__name__} is recursive, which a device does not allow: use a loop")
    writer.captures.read(getattr, function, "__code__")
    node = sources.definition(function)
    call = Statements(writer, function, _bind(writer, function, arguments, keywords), callers)
    body = node.body if isinstance(node.body, list) else [ast.copy_location(ast.Return(node.body), node.body)]
    call.block([*body, ast.copy_location(ast.Return(None), body[-1])])
    return call.returns


def result_of(writer: Writer, returns: list[Edge]) -> Value:
    return (joins.meet(writer, returns, jump=True) or {"": NONE})[""]


class Statements(Expressions):
    def __init__(
        self, writer: Writer, function: FunctionType, variables: Variables, callers: tuple[FunctionType, ...]
    ) -> None:
        super().__init__(writer, function, variables)
        self.callers = callers
        self.reachable = True
        self.returns: list[Edge] = []
        self.loops: list[Exits] = []

    def inline(self, function: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        place = self.writer.place
        returns = returns_of(self.writer, function, arguments, keywords, (*self.callers, self.function))
        self.writer.place = place
        return result_of(self.writer, returns)

    def block(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            if not self.reachable:
                return
            self.writer.place = self.place(node)
            try:
                self._statement(node)
            except USER_ERRORS as error:
                raise Refusal(error, [self.place(node)]) from None

    def _statement(self, node: ast.stmt) -> None:
        writer = self.writer
        match node:
            case ast.Pass() | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value):
                self.value(value)
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self.value(value))
            case ast.AugAssign(ast.Name() as target, op, value) if type(op) in UFUNC_NAMES:
                self._assign(target, operate(writer, UFUNC_NAMES[type(op)], self.value(target), self.value(value)))
            case ast.AugAssign(ast.Subscript(owner, index), op, value) if type(op) in UFUNC_NAMES:
                element = arrays.place_to_write(writer, self.value(owner), self.value(index))
                result = operate(writer, UFUNC_NAMES[type(op)], arrays.load(writer, element), self.value(value))
                arrays.store(writer, element, result)
            case ast.If():
                self._if(node)
            case ast.While(test):
                writer.may_not_end = True
                self._loop(node, lambda: self.condition(test), lambda: None)
            case ast.For():
                self._for(node)
            case ast.Break():
                self._leave(self.loops[-1].breaks)
            case ast.Continue():
                self._leave(self.loops[-1].continues)
            case ast.Return(value):
                result = NONE if value is None else self.value(value)
                is_none = isinstance(result, Constant) and result.value is None
                if writer.rules.in_kernel and not self.callers and not is_none:
                    raise TypeError("a kernel cannot return a value: store it in an array")
                self.variables = {"": result}
                self._leave(self.returns)
            case ast.Assert(test):
                holds = self.condition(test) if __debug__ else TRUE
                if isinstance(holds, Number) or not holds.value:
                    writer.check(f"!{holds.code}" if isinstance(holds, Number) else "true", "an assertion failed")
            case ast.Raise() if not writer.rules.in_kernel:
                writer.fault("true")
                writer.emit("return;")
                self.reachable = False
            case _:
                raise unsupported(node)

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
                if bound_flag(name) in self.variables:
                    self.variables[bound_flag(name)] = TRUE
            case ast.Tuple(targets) | ast.List(targets):
                items = arrays.items_of(self.writer, value)
                if len(items) != len(targets):
                    raise ValueError(f"{len(items)} values cannot be unpacked into {len(targets)}")
                for each, item in zip(targets, items, strict=True):
                    self._assign(each, item)
            case ast.Subscript(owner, index):
                element = arrays.place_to_write(self.writer, self.value(owner), self.value(index))
                arrays.store(self.writer, element, value)
            case _:
                raise unsupported(target)

    def _leave(self, edges: list[Edge]) -> None:
        if self.reachable:
            edges.append(Edge(self.writer.slot(), self.variables))
        self.reachable = False

    def _resume(self, variables: Variables | None) -> None:
        self.variables, self.reachable = dict(variables or {}), variables is not None

    def _if(self, node: ast.If) -> None:
        condition = self.condition(node.test)
        if isinstance(condition, Constant):
            self.block(node.body if condition.value else node.orelse)
            return
        before = self.variables
        ends: list[Edge] = []
        for opening, body in ((f"if ({condition.code}) {{", node.body), ("} else {", node.orelse)):
            self.writer.emit(opening)
            self._resume(before)
            self.block(body)
            self._leave(ends)
        self.writer.emit("}")
        self._resume(joins.meet(self.writer, ends))

    def _for(self, node: ast.For) -> None:
        rounds = iteration.rounds(self.writer, self.value(node.iter))
        if isinstance(rounds, iteration.Range):
            self._count(node, rounds)
        else:
            self._unroll(node, rounds)

    def _count(self, node: ast.For, bounds: iteration.Range) -> None:
        writer = self.writer
        start, stop, step = (arrays.whole(writer, bound, "a bound") for bound in bounds[:3])
        writer.may_not_end |= not all(isinstance(bound, Constant) for bound in bounds[:3])
        counter = writer.variable("i64", start)
        if isinstance(bounds.step, Constant):
            test = f"{counter} {'<' if known(bounds.step, 'a step') > 0 else '>'} {stop}"
        else:
            writer.check(f"{step} == 0", "the step of a range is zero")
            test = f"{step} > 0 ? {counter} < {stop} : {step} < 0 && {counter} > {stop}"
        if not (isinstance(bounds.step, Constant) and abs(bounds.step.value) == 1):
            operate(writer, "add", Number(stop, "l", True), Number(step, "l", True))  # exact code faults if this wraps

        def begin() -> None:
            index = writer.define("l", counter, True)
            writer.emit(f"{counter} += {step};")
            self._assign(node.target, bounds.item(index))

        self._loop(node, lambda: writer.define("?", test), begin, bounds.pragma)

    def _unroll(self, node: ast.For, items: Sequence[Value]) -> None:
        breaks: list[Edge] = []
        for item in items:
            if self.reachable:
                self._assign(node.target, item)
                self._round(node, breaks)
        self._finish(node, breaks)

    def _round(self, node: ast.For | ast.While, breaks: list[Edge]) -> None:
        self.loops.append(Exits(breaks, []))
        self.block(node.body)
        self._rejoin(self.loops.pop().continues)

    def _finish(self, node: ast.For | ast.While, breaks: list[Edge]) -> None:
        self.block(node.orelse)
        self._rejoin(breaks)

    def _rejoin(self, edges: list[Edge]) -> None:
        """Let these paths join the present one."""
        if edges:
            self._leave(edges)
            self._resume(joins.meet(self.writer, edges, jump=True))

    def _loop(
        self,
        node: ast.For | ast.While,
        test: Callable[[], Constant | Number],
        begin: Callable[[], None],
        pragma: str = "",
    ) -> None:
        """Translate the body again and again, until the variables leave it with the types that they enter it with."""
        writer, before, mark, returns = self.writer, self.variables, self.writer.mark(), len(self.returns)
        names = [each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
        names += [bound_flag(name) for name in names if before.get(bound_flag(name), TRUE) is not TRUE]
        cost = writer.cost

        def model(*states: Variables) -> Variables:
            brought = {name: [state[name] for state in states if name in state] for name in names}
            return {name: joins.common(writer, values, renew=True) for name, values in brought.items() if values}

        types = model(before)
        for _ in range(_MOST_ROUNDS):
            carried = {name: joins.allocate(writer, kind) for name, kind in types.items()}
            joins.assign(writer, carried, before)
            writer.emit(*[pragma] * bool(pragma), "for (;;) {", *["if (fault) return;"] * writer.rules.exact)
            self._resume(before | carried)
            writer.place, breaks = self.place(node), list[Edge]()
            goes_on, at_end = test(), self.variables
            if isinstance(goes_on, Number):
                writer.emit(f"if (!{goes_on.code}) break;")
            elif not goes_on.value:
                writer.emit("break;")
                self.reachable = False
            self.variables = dict(at_end)
            begin()
            self._round(node, breaks)
            wider = model(before, self.variables) if self.reachable else types
            for name in types.keys() - before.keys():  # such as a range, which is a new object in each translation
                if isinstance(wider.get(name), Constant) and not joins.identical(wider[name], types[name]):
                    wider[name] = Unusable("has a value only in the round of the loop that sets it")
            if wider.keys() == types.keys() and all(joins.identical(wider[name], types[name]) for name in types):
                break
            types, writer.cost = wider, cost
            writer.roll_back(mark)
            del self.returns[returns:]
        else:
            raise TypeError("the types of this loop's variables keep changing: convert them, as with numpy.float32(x)")
        if self.reachable:
            joins.assign(writer, carried, self.variables, at_once=True)
        writer.emit("}")
        writer.cost += 10 * (writer.cost - cost)
        self._resume(None if isinstance(goes_on, Constant) and goes_on.value else at_end)
        self._finish(node, breaks)
