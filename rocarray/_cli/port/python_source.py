"""A Python file as text and as a tree, with the way back from each to its bytes."""

import ast
import io
import itertools
import re
import tokenize
import warnings
from collections.abc import Sequence

from rocarray._cli.port.results import LeftAlone
from rocarray._core.user_kernels.dialect.lexer import Edit, edited

LINE_END = re.compile(r"\r\n?|\n")
Located = ast.stmt | ast.expr | ast.alias


class PythonSource:
    def __init__(self, data: bytes) -> None:
        self._data = data
        try:
            self._encoding = _encoding(data)
            self.text = data.decode(self._encoding)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about the project's escape sequences
                self.tree = ast.parse(LINE_END.sub("\n", self.text))
        except UnicodeDecodeError as error:
            line = len(error.object[: error.start + 1].splitlines())
            raise LeftAlone(f"it is not valid {error.encoding}; declare its encoding in a comment", line) from None
        except SyntaxError as error:
            raise LeftAlone(f"this Python cannot parse it ({error.msg})", error.lineno or 0) from None
        except (ValueError, LookupError, RecursionError, MemoryError) as error:
            raise LeftAlone(f"this Python cannot parse it ({str(error) or 'it is nested too deeply'})") from None
        self._line_starts = [0, *(end.end() for end in LINE_END.finditer(self.text))]

    def _offset(self, line: int, column: int) -> int:
        start = self._line_starts[line - 1]  # the tree counts columns in bytes of UTF-8
        return start + len(self.text[start : start + column].encode()[:column].decode(errors="ignore"))

    def span(self, node: Located) -> tuple[int, int]:
        """Where a node starts and ends in the text."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def edited(self, edits: Sequence[Edit]) -> bytes:
        """The file with the edits made, and every other byte as it was."""
        if not edits:
            return self._data
        if self.text.encode(self._encoding, "replace") != self._data:
            raise LeftAlone(f"writing it in {self._encoding} would change other bytes; save it as UTF-8")
        return edited(self.text, edits).encode(self._encoding)


def _encoding(data: bytes) -> str:
    """Bytes that are not UTF-8 may stand beside the comment that names their encoding."""
    mark = b"\xef\xbb\xbf" * data.startswith(b"\xef\xbb\xbf")
    lines = itertools.islice(data.removeprefix(mark).splitlines(), 2)
    opening = mark + re.sub(rb"[\x80-\xff]", b"?", b"\n".join(lines))
    return tokenize.detect_encoding(io.BytesIO(opening).readline)[0]
