"""Cut CUDA or HIP source into tokens, without preprocessing it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SPLICE = r"\\[ \t]*\r?\n"
_GAP = rf"(?:[ \t]|{_SPLICE}|/\*[^\n]*?\*/)*"
_TOKEN = re.compile(
    rf"""
      (?P<blank>[ \t\r\f\v\ufeff]+ | {_SPLICE} | //(?:{_SPLICE}|[^\n])* | /\*.*?(?:\*/|\Z))
    | (?P<end>\n)
    | (?P<string>(?:u8|[uUL])?(?:R"(?P<fence>[^\s()\\]{{0,16}})\(.*?\)(?P=fence)" | "(?:{_SPLICE}|\\.|[^"\\\n])*"))
    | (?P<number>\.?\d(?:[eEpP][+-]|'\w|[\w.])* | (?:u8|[uUL])?'(?:\\.|[^'\\\n])+')
    | (?P<name>[\w$]+)
    | (?P<mark>::|\#\#|<<<|->|[=!]=|.)
    """,
    re.VERBOSE | re.DOTALL,
)
_DIRECTIVE = re.compile(rf"#{_GAP}(?P<word>[A-Za-z_]*)")
_HEADER = re.compile(r'<[^>\n]*>|"[^"\n]*"')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    """`source[start:end]` is the token as written. Comments and white space lie between tokens.

    The kinds are "name", "number" (characters too), "string", "mark" (punctuation), "directive" (with a text such as
    "#include", however it is spaced), "header" (`<a.h>` or `"a.h"`), and "end" (empty, where a directive ends).
    """

    kind: str
    text: str
    start: int
    end: int
    line: int


def tokenize(source: str) -> list[Token]:
    """The tokens of any text, valid or not."""
    tokens: list[Token] = []
    at, line, line_is_empty, in_directive = 0, 1, True, False
    while at < len(source):
        if line_is_empty and (match := _DIRECTIVE.match(source, at)):
            kind, text, in_directive = "directive", "#" + match["word"], True
        elif in_directive and _expects_header(tokens) and (match := _HEADER.match(source, at)):
            kind, text = "header", match[0]
        else:
            match = _TOKEN.match(source, at)
            assert match and match.lastgroup
            kind, text = match.lastgroup, match[0]
        if kind == "end":
            if in_directive:
                tokens.append(Token(kind, "", at, at, line))
            line_is_empty, in_directive = True, False
        elif kind != "blank":
            tokens.append(Token(kind, text, at, match.end(), line))
            line_is_empty = False
        line += match[0].count("\n")
        at = match.end()
    if in_directive:
        tokens.append(Token("end", "", at, at, line))
    return tokens


def _expects_header(tokens: list[Token]) -> bool:
    return tokens[-1].text == "#include" or [token.text for token in tokens[-2:]] == ["__has_include", "("]


def text_at(tokens: Sequence[Token], index: int) -> str:
    """A token's text, or nothing beyond either end."""
    return tokens[index].text if 0 <= index < len(tokens) else ""


def closer(tokens: Sequence[Token], index: int) -> int:
    """The index of the bracket that closes the one at `index`, or of the last token if none does."""
    opening, depth = tokens[index].text, 0
    for at in range(index, len(tokens)):
        depth += (tokens[at].text == opening) - (tokens[at].text == _CLOSERS[opening])
        if depth == 0:
            return at
    return len(tokens) - 1


def directive_end(tokens: Sequence[Token], index: int) -> int:
    """The index of the "end" token of the directive at `index`."""
    return next(at for at in range(index, len(tokens)) if tokens[at].kind == "end")


def quoted(text: str) -> str:
    """A C string literal, on one line, that holds `text`."""
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in _bytes(text))
    return f'"{"".join(escaped)}"'


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Edit(NamedTuple):
    """Text to put in place of `source[start:end]`."""

    start: int
    end: int
    text: str


def edited(source: str, edits: Sequence[Edit]) -> str:
    """The source with the edits made. One that begins inside an earlier one is dropped."""
    pieces: list[str] = []
    at = 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if edit.start >= at:
            pieces += source[at : edit.start], edit.text
            at = edit.end
    return "".join(pieces) + source[at:]
