"""Why a function cannot be translated, and where in the user's source."""

import ast
import linecache
from typing import NamedTuple

# The translator raises these as Python would. The walk over the syntax tree catches them and adds the place.
USER_ERRORS = (
    *(SyntaxError, TypeError, ValueError, NameError, AttributeError),
    *(IndexError, KeyError, OverflowError, ZeroDivisionError),
)


class Place(NamedTuple):
    file: str
    function: str
    node: ast.stmt | ast.expr

    def __str__(self) -> str:
        return f'File "{self.file}", line {self.node.lineno}, in {self.function}'

    def text(self) -> str:
        return linecache.getline(self.file, self.node.lineno)


class Refusal(Exception):
    """`places` has the line at fault, then the calls that led to it."""

    def __init__(self, error: Exception, places: list[Place]) -> None:
        super().__init__(error)
        self.error, self.places = error, places

    def __str__(self) -> str:
        return f"{self.error} ({self.places[0]})" if self.places else str(self.error)

    def for_user(self) -> Exception:
        """The built-in exception, with the user's lines in it."""
        kind = next(kind for kind in USER_ERRORS if isinstance(self.error, kind))
        if kind is SyntaxError and self.places:
            file, _, node = self.places[0]
            return SyntaxError(str(self.error), (file, node.lineno, node.col_offset + 1, self.places[0].text()))
        lines = "".join(f"\n  {place}\n    {place.text().strip()}" for place in reversed(self.places))
        return (LookupError if kind is KeyError else kind)(f"{self.error}{lines}")  # a KeyError would quote its text
