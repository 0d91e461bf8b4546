"""What a source uses and declares, as far as its tokens show."""

from collections.abc import Sequence

from rocarray._core.user_kernels.dialect.lexer import Token, text_at


class Mentions:
    """Gathered over a source and its own headers, in every branch of every #if."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.in_std: set[str] = set()  # the names that follow `std::`
        self.declared: dict[str, bool] = {}  # its own types and constants, and whether each is outside every #if
        self.headers: dict[str, bool] = {}  # the known ones, and whether each is outside every #if
        self.warp: str | None = None  # what a pragma asks for

    def note(self, tokens: Sequence[Token]) -> None:
        in_typedef, depth = False, 0
        for index, token in enumerate(tokens):
            in_typedef = token.text == "typedef" or (in_typedef and token.text != ";")
            depth += (token.text in ("#if", "#ifdef", "#ifndef")) - (token.text == "#endif")
            if token.kind != "name":
                continue
            self.names.add(token.text)
            before, after = text_at(tokens, index - 1), text_at(tokens, index + 1)
            if before == "::" and text_at(tokens, index - 2) == "std":
                self.in_std.add(token.text)
            elif (in_typedef and after == ";") or (after == "=" and index and tokens[index - 1].kind == "name"):
                self.declared[token.text] = depth == 0 or self.declared.get(token.text, False)

    def note_header(self, name: str, *, certain: bool) -> None:
        self.headers[name] = certain or self.headers.get(name, False)
