"""Tell from its tokens whether a body is a plain function of one element, and so may run in a fused kernel.

Such a kernel may skip the body where nothing uses its result, and may run it on values that no array holds, in lanes
past the end of the data. So it must touch no memory, and must end whatever its inputs are. Any doubt is a no.
"""

import re
from collections.abc import Collection, Sequence

from rocarray._core.user_kernels.dialect import known_headers
from rocarray._core.user_kernels.dialect.lexer import Token, closer, text_at

_REFUSED = re.compile(
    r"_ind|_raw_\w+|CArray|CIndexer|CUPY_FOR|threadIdx|blockIdx|blockDim|gridDim|cooperative_groups|atomic\w+|printf|"
    r"assert|asm|malloc|free|new|delete|mem(cpy|set)|clock(64)?|volatile|extern|thread_local|while|goto|struct|"
    r"union|namespace|operator|decltype|(reinterpret|const)_cast|_Pragma|__\w+|\[|->|##"
)
_HARMLESS = re.compile(
    r"__(device|host|forceinline|inline|restrict|CUDA_ARCH|CUDACC|CUDACC_RTC|HIPCC|HIP_DEVICE_COMPILE)__|"
    r"__(exp|exp10|log|log2|log10|sin|cos|tan|tanh|sincos|pow|fdivide|saturate)f|__(popc|clz|ffs|brev)(ll)?|"
    r"__u?mul(24|hi|64hi)|__\w+_as_\w+|__(float|double|u?int|u?ll|half)2\w+|__half|__nv_bfloat16"
)
_DIRECTIVES = ("#if", "#ifdef", "#ifndef", "#else", "#elif", "#endif", "#define", "#include")
_AFTER_POINTER_TYPE = (")", ">", ",", ";", "&", "*", "const", "__restrict__", "")
_COUNTED_LOOP = re.compile(r"for \( (?:\w+ )+(\w+) = \d+ ; \1 < (?:= )?\d+ ; (?:\+ \+ \1|\1 \+ \+) \)")
_NO_VARIABLE = {"const", "constexpr", "typedef", "using", "enum", "static_assert"}


def is_pure(preamble: Sequence[Token], operation: Sequence[Token], parameters: Collection[str]) -> bool:
    return _declares_only_functions(preamble) and not any(
        _is_doubtful(tokens, at, parameters) for tokens in (preamble, operation) for at in range(len(tokens))
    )


def divides_by_literal(tokens: Sequence[Token], at: int) -> bool:
    """Whether the `/`, `%`, `/=` or `%=` at this place has a divisor that is plainly not 0."""
    assigns = text_at(tokens, at + 1) == "="
    is_whole = not assigns or text_at(tokens, at + 3) == ";"
    return is_whole and bool(re.match(r"[1-9]|0x0*[1-9a-fA-F]", text_at(tokens, at + 1 + assigns)))


def _is_doubtful(tokens: Sequence[Token], at: int, parameters: Collection[str]) -> bool:
    token, following = tokens[at], text_at(tokens, at + 1)
    if token.kind == "directive":
        return token.text not in _DIRECTIVES and (token.text, following) != ("#pragma", "unroll")
    if token.kind == "header":
        name = token.text[1:-1]  # HIP's headers would change what the other bodies take their device to be
        return name.startswith("hip/") or name not in known_headers.STANDARD | known_headers.VENDOR
    match token.text:
        case "%":
            return not divides_by_literal(tokens, at)
        case "*":  # a cast can make a pointer of an integer
            return following in _AFTER_POINTER_TYPE
        case "class":
            return text_at(tokens, at - 1) not in ("<", ",")
        case "typedef":
            return "*" in _statement(tokens, at)
        case "&":  # an element's address leads to its neighbours
            operand = next((each.text for each in tokens[at + 1 :] if each.text != "("), "")
            is_binary = at and (tokens[at - 1].kind in ("name", "number") or tokens[at - 1].text == "&")
            return operand in parameters and following != "&" and not is_binary
        case "static":  # a function or a constant is harmless
            words = _statement(tokens, at)
            is_function = words[-1] == ")" and text_at(tokens, at + len(words)) == "{"
            return not is_function and {"const", "constexpr"}.isdisjoint(words)
        case "for":
            end = closer(tokens, at + 1) + 1 if following == "(" else at
            return not _COUNTED_LOOP.fullmatch(" ".join(each.text for each in tokens[at:end]))
    return bool(_REFUSED.fullmatch(token.text)) and not _HARMLESS.fullmatch(token.text)


def _statement(tokens: Sequence[Token], at: int) -> list[str]:
    end = next((end for end in range(at, len(tokens)) if tokens[end].text in (";", "{")), len(tokens))
    return [token.text for token in tokens[at:end]]


def _declares_only_functions(tokens: Sequence[Token]) -> bool:
    """Whether a preamble has no variable that could change, and no function that could call itself."""
    at = 0
    while at < len(tokens):
        if tokens[at].kind == "directive":
            at = next(end for end in range(at, len(tokens)) if tokens[end].kind == "end") + 1
            continue
        head = _statement(tokens, at)
        at += len(head)
        if text_at(tokens, at) == "{" and head[-1:] == [")"]:
            end = closer(tokens, at)
            if "(" not in head or head[head.index("(") - 1] in (token.text for token in tokens[at:end]):
                return False
            at = end
        elif head and (_NO_VARIABLE.isdisjoint(head) or ("(" in head and "=" not in head)):
            return False
        at += 1
    return True
