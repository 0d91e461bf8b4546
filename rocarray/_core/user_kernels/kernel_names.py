"""Guess the names of a source's kernels, so that one compile can describe them all.

The compiler has the last word. A wrong guess is dropped, and a missed kernel, such as one that a macro defines, is
asked about when it is wanted. Either costs another compile.
"""

import itertools
import re

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\n|[^\n])*|(\w+|[{};(])""",
    re.DOTALL | re.MULTILINE,
)


def guess(source: str) -> dict[str, str]:
    """For each kernel that is no template, its plain name and that with its namespaces."""
    names: dict[str, str | None] = {}
    scopes: list[list[str]] = []
    head: list[str] = []  # the words of the declaration so far
    for token in filter(None, _TOKEN.findall(source)):
        if token == "{":
            if name := _kernel_name(head):
                qualified = "::".join([*(part for scope in scopes for part in scope), name])
                is_plain = "template" not in head and names.get(name, qualified) == qualified
                names[name] = qualified if is_plain else None
            scopes.append(head[head.index("namespace") + 1 :] if "namespace" in head else [])
        elif token == "}" and scopes:
            scopes.pop()
        head = [] if token in "{};" else [*head, token]
    return {name: qualified for name, qualified in names.items() if qualified}


def _kernel_name(head: list[str]) -> str | None:
    if "__global__" in head:
        rest = head[head.index("__global__") :]
        for word, following in itertools.pairwise(rest):
            if following == "(" and word.isidentifier() and not (word.startswith("__") and word.endswith("__")):
                return word
    return None
