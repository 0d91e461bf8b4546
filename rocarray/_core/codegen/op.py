"""An elementwise operation with all its type signatures: one row of the table in ops.py."""

from collections.abc import Mapping

from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.types import COMPLEX


class Op:
    """A name, type loops in NumPy's order of preference, and the C++ expression that computes them.

    `types` reads like "ee->e ff->f dd->d". `body` is an expression (see scalar.py), or several, each under the
    characters of the types that it serves; the first that has all of a loop's inputs is used. `identity` is as
    NumPy's. `cost` is roughly in additions, for real numbers.
    """

    __slots__ = ("_bodies", "_signatures", "cost", "identity", "name", "nin", "nout", "types")

    def __init__(
        self, name: str, types: str, body: str | Mapping[str, str], *, identity: float | None = None, cost: int = 1
    ) -> None:
        self.name = name
        self._signatures = types.split()
        self.types = tuple(signature for signature in self._signatures if "E" not in signature)  # as NumPy lists them
        self.nin, self.nout = map(len, self.types[0].split("->"))
        self.identity = identity
        self.cost = cost
        self._bodies = body

    def __repr__(self) -> str:
        return f"<Op {self.name}>"

    def loop(self, input_chars: str, output_chars: str | None = None) -> Loop:
        """The loop with exactly these types. Raises TypeError if there is none."""
        wanted = f"{input_chars}->{output_chars or ''}"
        for signature in self._signatures:
            if signature.startswith(wanted):
                cost = self._cost(input_chars[0])
                return Loop(self.name, input_chars, signature[-self.nout :], self._body(input_chars), cost)
        raise TypeError(f"{self.name} has no loop for the types {wanted!r}")

    def loops(self) -> list[Loop]:
        """Every loop, in order."""
        return [self.loop(*signature.split("->")) for signature in self._signatures]

    def _cost(self, char: str) -> int:
        if char not in COMPLEX:
            return self.cost
        # Complex arithmetic is a few real operations. A complex function is several real ones, with branches.
        return self.cost * (4 if self.cost < 8 else 20)

    def _body(self, input_chars: str) -> str:
        if isinstance(self._bodies, str):
            return self._bodies
        return next(body for chars, body in self._bodies.items() if set(input_chars) <= set(chars))
