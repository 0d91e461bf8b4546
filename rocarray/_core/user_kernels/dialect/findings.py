"""What in a source cannot be translated, by line."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from rocarray._core.user_kernels.dialect import known_headers
from rocarray._core.user_kernels.dialect.lexer import Token, closer, text_at, tokenize

_ASM = ("asm", "__asm", "__asm__")
_ASM_QUALIFIERS = ("volatile", "__volatile", "__volatile__", "inline")
_NOT_PTX = re.compile(r"\s*(\w*|(v|s|ds|buffer|flat|global)_.*)\s*", re.DOTALL)  # nothing, a symbol, or AMD's
_INSTEAD_OF_PTX = {
    r"%laneid": "threadIdx.x % warpSize, in a block whose rows are whole warps",
    r"%lanemask": "a mask such as (1u << threadIdx.x % warpSize) - 1",
    r"%warpid": "threadIdx.x / warpSize",
    r"%clock|%globaltimer": "clock64()",
    r"\bshfl\.": "__shfl_sync and its kin",
    r"\bvote\.|\bactivemask": "__ballot_sync or __activemask",
    r"\b(bar|barrier)\.": "__syncthreads",
    r"\b(membar|fence)\.": "__threadfence",
    r"\b(atom|red)\.": "atomicAdd and its kin",
    r"\bw?mma\b|\bwgmma\b|\bldmatrix\b": "matmul on arrays",
    r"\b(ld|st|cp|prefetch)\.": "a plain load or store, or __ldg",
    r"\bcvt\.": "a cast, or a conversion such as __float2half",
    r"\b(bfe|bfi|prmt|lop3|bfind|shf)\.": "shifts and masks, __byte_perm or __clz",
    r"\b(addc?|subc?|madc?|mul)\.": "arithmetic on a wider integer, or __umulhi",
    r"\.approx": "a fast function such as __expf or rsqrtf",
    r"\b(trap|exit)\b": "__trap() or return",
}
_TEXTURE = re.compile(r"(tex|surf)(Cubemap|[123]D(Layered|Lod|Grad|gather))\w*")


class Finding(NamedTuple):
    """One obstacle. It may be in a branch of an #if that is never taken."""

    kind: Literal["ptx", "library", "header", "texture", "launch"]
    line: int
    message: str  # what it is and what to do
    start: int  # the text that it is about; for PTX, from `asm` to the opening parenthesis
    end: int


def find(source: str, is_own_header: Callable[[str], bool] = lambda name: False) -> list[Finding]:
    """The obstacles to running a source on AMD GPUs and the CPU. `is_own_header` says which files the project has."""
    tokens = tokenize(source)
    found = [*inline_ptx(tokens), *_features(tokens)]
    for token, following in itertools.pairwise(tokens):
        if token.text == "#include" and not (following.kind == "header" and _is_offered(following, is_own_header)):
            found.append(missing_header(following))
    return sorted(found, key=lambda finding: finding.start)


def _is_offered(header: Token, is_own_header: Callable[[str], bool]) -> bool:
    name = header.text[1:-1]
    return name in known_headers.STANDARD or name in known_headers.VENDOR or is_own_header(name)


def missing_header(token: Token) -> Finding:
    """The finding for what follows an #include that cannot be met."""
    place = token.start, token.end
    if token.kind != "header":
        return Finding("header", token.line, "#include needs a file's name here, not a macro", *place)
    name = token.text[1:-1]
    if library := known_headers.library_of(name):
        message = f"{name}: {library[0]} works only on NVIDIA GPUs, with -I and the CUDA toolkit's headers. To run "
        return Finding("library", token.line, f"{message}everywhere, {library[1]}", *place)
    return Finding("header", token.line, f"{name} was not found: name its folder with the option -I", *place)


def inline_ptx(tokens: Sequence[Token]) -> Iterator[Finding]:
    """Each asm statement that holds NVIDIA's instructions."""
    for index, token in enumerate(tokens):
        if token.text not in _ASM:
            continue
        opening = index + 1
        while text_at(tokens, opening) in _ASM_QUALIFIERS:
            opening += 1
        if text_at(tokens, opening) != "(":
            continue
        inside = tokens[opening + 1 : closer(tokens, opening)]
        template = inside[: next((at for at, part in enumerate(inside) if part.text in (":", "::")), len(inside))]
        code = re.sub(r"\\[nt]", " ", "".join(part.text[1:-1] for part in template if part.kind == "string"))
        is_statement = opening > index + 1 or len(template) < len(inside)  # and not a label that a macro spells
        if _NOT_PTX.fullmatch(code) and not (is_statement and any(part.kind != "string" for part in template)):
            continue
        instead = next((advice for form, advice in _INSTEAD_OF_PTX.items() if re.search(form, code)), "plain C++")
        message = f"inline PTX runs only on NVIDIA GPUs: use {instead}, or keep it under #ifdef ROCARRAY_NVIDIA"
        yield Finding("ptx", token.line, message, token.start, tokens[opening].end)


def _features(tokens: Sequence[Token]) -> Iterator[Finding]:
    for index, token in enumerate(tokens):
        if token.kind == "name" and _TEXTURE.fullmatch(token.text):
            message = f"{token.text}: there are no layers, cube maps, mipmaps or gathers. Use tex1D, tex2D or tex3D"
            yield Finding("texture", token.line, message, token.start, token.end)
        elif token.text == "<<<" and text_at(tokens, index - 1) != "operator":
            message = "a launch with <<<...>>> is not offered: launch the kernel from Python"
            yield Finding("launch", token.line, message, token.start, token.end)
