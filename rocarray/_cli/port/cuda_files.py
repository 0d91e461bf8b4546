"""Gives a .cu or .cuh file HIP's names."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from rocarray._cli.port import hip_names
from rocarray._cli.port.obstacles import nvidia_lines, obstacles
from rocarray._cli.port.results import LeftAlone, Problem
from rocarray._core.user_kernels.dialect.findings import Finding
from rocarray._core.user_kernels.dialect.lexer import Edit, Token, edited, text_at, tokenize

_RUNTIME_NAME = re.compile(r"cuda[A-Z]\w*")
_KNOWS_HIP = re.compile(r"__HIP\w*__|\w*USE_(HIP|ROCM)")
_NOT_TYPES = ("return", "case", "else", "do", "const", "static", "extern", "inline", "struct", "enum", "typedef", "new")
_KEEP_WARPS = "#pragma rocarray warp(32)"  # source that includes HIP's headers would otherwise get whole wavefronts
_HOST_CODE = "this is host code, which RawModule does not compile: build the file with hipcc, or keep only its kernels"


def _decode(data: bytes) -> str:
    """Whatever the encoding is, the names are ASCII, and this gives every other byte back."""
    return data.decode("utf-8", "surrogateescape")


def declared_names(data: bytes) -> set[str]:
    """The names that look like those of CUDA's runtime, and that this file defines or declares."""
    text = _decode(data)
    return {
        token.text
        for before, token in itertools.pairwise(tokenize(text) if _RUNTIME_NAME.search(text) else ())
        if _RUNTIME_NAME.fullmatch(token.text)
        and (before.text == "#define" or (before.kind == "name" and before.text not in _NOT_TYPES))
    }


def first_cuda_name(data: bytes) -> Token | None:
    """In a file that is not renamed, and has no branches for HIP: the first name that would be."""
    text = _decode(data)
    if _KNOWS_HIP.search(text) or hip_names.NAMES.keys().isdisjoint(re.findall(r"\w+", text)):
        return None
    return next((token for token in tokenize(text) if token.text in hip_names.NAMES), None)


def port(data: bytes, has_header: Callable[[str], bool], declared: set[str]) -> tuple[bytes, list[Problem]]:
    text = _decode(data)
    if "\r" in text and "\n" not in text:
        raise LeftAlone("its lines end in CR alone; save it with LF or CRLF")
    tokens = tokenize(text)
    guarded = nvidia_lines(tokens)
    tokens = [token for token in tokens if token.line not in guarded]
    found = obstacles(text, lambda name: name in hip_names.HEADERS or has_header(name))
    if any(token.kind == "name" and _KNOWS_HIP.fullmatch(token.text) for token in tokens):
        return data, list(_problems(found, tokens))  # it chooses between the two sets of names itself
    ported = edited(text, [*_renames(tokens), *_includes(text, tokens, has_header)])
    problems = [*_problems(found, tokens), *_unknown_names(tokens, declared, found)]
    return ported.encode("utf-8", "surrogateescape"), problems


def _renames(tokens: Sequence[Token]) -> Iterator[Edit]:
    for token in tokens:
        if token.kind == "name" and token.text in hip_names.NAMES:
            yield Edit(token.start, token.end, hip_names.NAMES[token.text])


def _includes(text: str, tokens: Sequence[Token], has_header: Callable[[str], bool]) -> Iterator[Edit]:
    headers = [token for token in tokens if token.kind == "header"]
    has_pragma = ("#pragma", "rocarray") in itertools.pairwise(token.text for token in tokens)
    is_settled = has_pragma or any(token.text[1:].startswith("hip/") for token in headers)
    for index, token in enumerate(tokens):
        name = token.text[1:-1]
        if token.kind != "header" or name not in hip_names.HEADERS or (token.text[0] == '"' and has_header(name)):
            continue
        yield Edit(token.start + 1, token.end - 1, hip_names.HEADERS[name])
        if not is_settled and text_at(tokens, index - 1) == "#include":
            start, is_settled = tokens[index - 1].start, True
            line_end = re.compile(r"\r?\n").search(text, start) or re.search(r"\r?\n", text)
            before = text[text.rfind("\n", 0, start) + 1 : start]
            yield Edit(start, start, _KEEP_WARPS + (line_end[0] if line_end else "\n") + before * before.isspace())


def _problems(found: list[Finding], tokens: Sequence[Token]) -> Iterator[Problem]:
    """hipcc takes launches and the system's headers, so a file with host code is told that once."""
    host_lines = [finding.line for finding in found if finding.kind == "launch"]
    host_lines += [token.line for token in tokens if token.kind == "name" and token.text in hip_names.HOST_CALLS]
    if host_lines:
        yield Problem(min(host_lines), _HOST_CODE)
    for finding in found:
        if not host_lines or finding.kind not in ("launch", "header"):
            yield Problem(finding.line, finding.message)


def _unknown_names(tokens: Sequence[Token], declared: set[str], found: list[Finding]) -> Iterator[Problem]:
    explained = {finding.start for finding in found}
    for token in tokens:
        is_unknown = token.text not in hip_names.NAMES and token.text not in declared and token.start not in explained
        if token.kind == "name" and _RUNTIME_NAME.fullmatch(token.text) and is_unknown:
            yield Problem(token.line, f"{token.text} is not renamed: look for its counterpart in HIP's runtime API")
