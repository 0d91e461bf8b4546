"""What in CUDA source will not run, leaving out the branches that only NVIDIA GPUs take."""

import re
from collections.abc import Callable, Sequence

from rocarray._core.user_kernels.dialect.findings import Finding, find
from rocarray._core.user_kernels.dialect.lexer import Token, directive_end, tokenize

_TAKEN_ONLY_THERE = re.compile(r"#(el)?if(def|(defined)?)\(?ROCARRAY_NVIDIA\)?(&&[^|]*)?")
_TAKEN_ELSEWHERE = re.compile(r"#(el)?if(ndef|!(defined)?)\(?ROCARRAY_NVIDIA\)?")


def nvidia_lines(tokens: Sequence[Token]) -> set[int]:
    """The lines under `#ifdef ROCARRAY_NVIDIA` and its other spellings."""
    lines = set()
    groups: list[tuple[bool, bool]] = []  # for each open #if: whether this branch is NVIDIA's, and all later ones
    for index, token in enumerate(tokens):
        if token.kind == "directive" and token.text.startswith(("#if", "#el", "#endif")):
            condition = "".join(part.text for part in tokens[index : directive_end(tokens, index)])
            rest = groups.pop()[1] if groups and not token.text.startswith("#if") else False
            if token.text != "#endif":
                only_there, elsewhere = _TAKEN_ONLY_THERE.fullmatch(condition), _TAKEN_ELSEWHERE.fullmatch(condition)
                groups.append((rest or bool(only_there), rest or bool(elsewhere)))
        elif any(is_nvidias for is_nvidias, _ in groups):
            lines.add(token.line)
    return lines


def obstacles(source: str, has_header: Callable[[str], bool]) -> list[Finding]:
    found = find(source, has_header)
    guarded = nvidia_lines(tokenize(source)) if found else set()
    return [finding for finding in found if finding.line not in guarded]
