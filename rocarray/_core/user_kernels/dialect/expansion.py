"""Put a source's own headers in place of the lines that include them, and note what the whole mentions.

No #if is evaluated. A header goes in wherever it might be needed, and what cannot be met becomes an #error, which the
compiler raises only if it comes to that line.
"""

import os
import re
from collections.abc import Sequence

from rocarray._core.drivers.errors import CompileError
from rocarray._core.user_kernels.dialect import findings, known_headers
from rocarray._core.user_kernels.dialect.lexer import Edit, Token, directive_end, edited, quoted, text_at, tokenize
from rocarray._core.user_kernels.dialect.mentions import Mentions
from rocarray._core.user_kernels.dialect.rewriting import rewrites

MOST_NESTING = 64

Branches = tuple[int, ...]  # a number for each branch of an #if that a line is in, outermost first


class NeedsToolkit(Exception):
    """The source includes one of NVIDIA's libraries, and the user's folders have it."""


class Expansion:
    """The work on one source.

    With `toolkit`, the vendor's headers that the folders have are left for NVRTC to read.
    """

    def __init__(self, folders: Sequence[str], *, nvidia: bool, toolkit: bool = False) -> None:
        self.mentions = Mentions()
        self._folders, self._nvidia, self._toolkit = folders, nvidia, toolkit
        self._open: list[str] = []
        self._guarded: dict[str, list[Branches]] = {}  # where each file that counts only once has gone in
        self._branch_count = 0

    def expand(self, source: str, name: str, folder: str = "", outer: Branches = ()) -> str:
        """The text to compile. `name` is the file's in messages, and `folder` is searched first for "headers"."""
        source = source.removeprefix("\ufeff")
        tokens = tokenize(source)
        self.mentions.note(tokens)
        edits = [] if self._nvidia else list(rewrites(source, tokens))
        branches, shown_name, shift, lines_moved = outer, quoted(name), 0, False
        for index, token in enumerate(tokens):
            if token.text == "__has_include" and index + 3 < len(tokens) and tokens[index + 2].kind == "header":
                found = self._is_known(tokens[index + 2]) or self._find(tokens[index + 2], folder)
                edits.append(Edit(token.start, tokens[index + 3].end, str(int(bool(found)))))
            if token.kind != "directive":
                continue
            last = directive_end(tokens, index)
            words, end = [part.text for part in tokens[index:last]], tokens[last]
            if token.text in ("#else", "#elif", "#endif"):
                branches = branches[: max(len(branches) - 1, len(outer))]
            if token.text in ("#if", "#ifdef", "#ifndef", "#else", "#elif") and not (index == 0 and _has_guard(tokens)):
                self._branch_count += 1
                branches += (self._branch_count,)
            if token.text in ("#line", "#") and text_at(tokens, index + 1).isdecimal():
                shift = int(words[1]) - end.line - 1
                shown_name = words[2] if words[2:] and tokens[index + 2].kind == "string" else shown_name
            next_line = f"\n#line {end.line + 1 + shift} {shown_name}"
            if token.text == "#include":
                text = self._include(tokens[index + 1], folder, branches)
                edits.append(Edit(token.start, end.start, text + next_line))
                lines_moved = True
            elif token.text in ("#else", "#elif", "#endif") and lines_moved:  # the mark may have been skipped
                edits.append(Edit(end.start, end.start, next_line))
            elif words == ["#pragma", "once"] or (words[:2] == ["#pragma", "rocarray"] and self._pragma(words)):
                edits.append(Edit(token.start, end.start, "\n" * (end.line - token.line)))
            elif words[:2] == ["#pragma", "rocarray"]:
                message = "#pragma rocarray takes warp(32) or warp(native)"
                edits.append(Edit(token.start, end.start, f"#error {quoted(message)}"))
        return f"#line 1 {quoted(name)}\n{edited(source, edits)}\n\n"

    def expand_options(self, macros: Sequence[str], headers: Sequence[str]) -> str:
        """What options put before the source. A header's name may be one that no #include could spell."""
        text = self.expand("\n".join(macros), "<options>")
        for name in headers:
            text += self._include(Token("header", f'"{name}"', 0, 0, 1), "", ()) + "\n"
        return text

    def _pragma(self, words: list[str]) -> bool:
        match = re.fullmatch(r"warp\((32|native)\)", "".join(words[2:]))
        self.mentions.warp = match[1] if match else self.mentions.warp
        return bool(match)

    def _is_known(self, header: Token) -> bool:
        return header.text[1:-1] in known_headers.STANDARD or header.text[1:-1] in known_headers.VENDOR

    def _find(self, header: Token, folder: str) -> str | None:
        folders = [folder, *self._folders] if header.text.startswith('"') else self._folders
        paths = (os.path.join(place, header.text[1:-1]) for place in folders)
        return next((os.path.realpath(path) for path in paths if os.path.isfile(path)), None)

    def _include(self, header: Token, folder: str, branches: Branches) -> str:
        """What goes in place of the line."""
        name = header.text[1:-1]
        path = self._find(header, folder) if header.kind == "header" else None
        is_library = known_headers.library_of(name) is not None
        if path and self._nvidia and is_library and not self._toolkit:
            raise NeedsToolkit
        if path and self._toolkit and (is_library or name in known_headers.VENDOR):
            status = os.stat(path)  # stands for the toolkit's release in the cache's key
            return f"#include {header.text}  // {status.st_size} {status.st_mtime_ns}"
        is_own = path and not is_library and name not in known_headers.VENDOR
        if path and is_own and (header.text.startswith('"') or name not in known_headers.STANDARD):
            return self._inline(path, branches)
        if header.kind == "header" and self._is_known(header):
            self.mentions.note_header(name, certain=not branches)
            return "__RA_WITHHELD_TYPES" if name.endswith(("stdint.h", "cstdint", "inttypes.h")) else ""
        return f"#error {quoted(findings.missing_header(header).message)}"

    def _inline(self, path: str, branches: Branches) -> str:
        if any(branches[: len(earlier)] == earlier for earlier in self._guarded.get(path, ())):
            return ""
        if self._open.count(path) > 1 or len(self._open) > MOST_NESTING:
            return f"#error {quoted(f'{path} includes itself')}"
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                source = file.read()
        except OSError as error:
            raise CompileError(f"a kernel includes {path}, which cannot be read: {error.strerror}") from None
        tokens = tokenize(source)
        once = any(token.text == "#pragma" and text_at(tokens, at + 1) == "once" for at, token in enumerate(tokens))
        if once or _has_guard(tokens):
            self._guarded.setdefault(path, []).append(branches)
        self._open.append(path)
        text = self.expand(source, path, os.path.dirname(path), branches)
        self._open.pop()
        if not once:
            return text
        guard = f"__RA_ONCE_{list(self._guarded).index(path)}"
        return f"#ifndef {guard}\n#define {guard}\n{text}#endif"


def _has_guard(tokens: Sequence[Token]) -> bool:
    """Whether one #ifndef, whose macro is defined at once, holds the whole file."""
    start = [token.text for token in tokens[:5]]
    if len(start) < 5 or start != ["#ifndef", start[1], "", "#define", start[1]]:
        return False
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.text in ("#if", "#ifdef", "#ifndef")) - (token.text == "#endif")
        if depth == 0 or (depth == 1 and token.text in ("#else", "#elif")):
            return depth == 0 and directive_end(tokens, index) == len(tokens) - 1
    return False
