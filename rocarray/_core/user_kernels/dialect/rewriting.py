"""The few changes to a source's own text that no macro can make. None of them moves a line."""

import re
from collections.abc import Iterator, Sequence

from rocarray._core.user_kernels.dialect import findings
from rocarray._core.user_kernels.dialect.lexer import Edit, Token, closer, quoted, text_at

_STATEMENT_ENDS = (";", "{", "}", "")


def rewrites(source: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    """The edits for AMD GPUs and the CPU."""
    for finding in findings.inline_ptx(tokens):
        line_breaks = "".join(re.findall(r"\\?\r?\n", source[finding.start : finding.end]))
        yield Edit(finding.start, finding.end, f"__RA_REFUSE({quoted(finding.message)}, {line_breaks}")
    in_step: set[int] = set()
    for index, token in enumerate(tokens):
        if token.text == "__shared__" and text_at(tokens, index - 1) not in ("#define", "#ifndef", "#ifdef", "#undef"):
            yield from _shared_declaration(tokens, index)
        elif token.text == "__global__":
            yield from _kernel_head(tokens, index)
        elif token.text == "volatile":
            in_step.update(_volatile_subscripts(tokens, index))
    for opening in in_step:
        yield Edit(tokens[opening].end, tokens[opening].end, "(__ra_in_step(), ")
        yield Edit(tokens[closer(tokens, opening)].start, tokens[closer(tokens, opening)].start, ")")


def _replace(token: Token, text: str) -> Edit:
    return Edit(token.start, token.end, text)


def _through_brackets(tokens: Sequence[Token], index: int) -> int:
    return closer(tokens, index) if tokens[index].text in ("(", "[") else index


def _declaration(tokens: Sequence[Token], index: int) -> Iterator[int]:
    """The indices from `index` to the end of a declaration, leaving out what is inside brackets."""
    while text_at(tokens, index) not in (*_STATEMENT_ENDS, ")", "]"):
        yield index
        index = _through_brackets(tokens, index) + 1


def _kernel_head(tokens: Sequence[Token], start: int) -> Iterator[Edit]:
    """Mark where a kernel's declaration begins and ends, unless a macro or an #if hides the end."""
    *_, last = _declaration(tokens, start)
    end = _through_brackets(tokens, last) + 1
    if text_at(tokens, end) in ("{", ";"):
        yield _replace(tokens[start], "__RA_HEAD __global__")
        yield _replace(tokens[end], f"{tokens[end].text} __RA_BODY ")


def _first_specifier(tokens: Sequence[Token], index: int) -> int:
    """Where the declaration that has a specifier at `index` begins."""
    first = index
    for at in reversed(range(index)):
        if text_at(tokens, at) in _STATEMENT_ENDS or text_at(tokens, at - 1) == "#define":
            break
        if tokens[at].text in ("extern", "static", "__device__") and index in _declaration(tokens, at):
            first = at
    return first


def _shared_declaration(tokens: Sequence[Token], shared: int) -> Iterator[Edit]:
    """Give storage classes and alignments the one order that every compiler takes, and mark dynamic arrays."""
    parts = list(_declaration(tokens, _first_specifier(tokens, shared)))
    is_dynamic = any(tokens[at].text == "extern" for at in parts)
    for at in parts:
        if tokens[at].text in ("extern", "static", "__device__", '"C"'):
            yield _replace(tokens[at], "")
        elif tokens[at].text == "alignas":
            yield _replace(tokens[at], "__RA_ALIGNAS")
    if not is_dynamic:
        return
    yield _replace(tokens[shared], "__RA_DYNAMIC_SHARED")
    named = False
    for at, following in zip(parts, [*parts[1:], -1], strict=True):
        if tokens[at].kind == "name" and text_at(tokens, following) == "[":
            yield _replace(tokens[at], f"__RA_DYNAMIC_NAME({tokens[at].text})")
            named = True
        elif named and text_at(tokens, following) in (",", ""):
            end = tokens[_through_brackets(tokens, at)].end
            yield Edit(end, end, " __RA_DYNAMIC_PLACE")
            named = False


def _volatile_subscripts(tokens: Sequence[Token], volatile: int) -> Iterator[int]:
    """The opening brackets wherever the array or pointer that is declared volatile here is subscripted."""
    declared = volatile + 1
    while declared < len(tokens) and (tokens[declared].kind == "name" or tokens[declared].text in ("*", "::")):
        declared += 1
    name = tokens[declared - 1]
    if name.kind != "name" or text_at(tokens, declared) not in ("[", "=", ",", ")", ";"):
        return
    depth, is_parameter = 0, False
    for at in range(declared, len(tokens)):
        text = tokens[at].text
        if text == ")" and depth == 0:
            is_parameter = True
        elif text == ";" and depth == 0 and is_parameter:
            return  # a function without a body
        else:
            depth += (text in ("{", "(")) - (text in ("}", ")"))
        if depth < 0 or (text == "}" and depth == 0 and is_parameter):
            return
        if text == name.text and text_at(tokens, at + 1) == "[" and depth + (not is_parameter) and _is_use(tokens, at):
            yield at + 1


def _is_use(tokens: Sequence[Token], index: int) -> bool:
    """Whether the name at `index` is a variable that is read or written, and not one that is being declared."""
    before = tokens[index - 1]
    if before.kind == "name":
        return before.text in ("return", "else", "do")
    return before.text not in (".", "->", "::", "&") and text_at(tokens, index + 2) != "]"
