"""Unified diffs of bytes, as `patch` and `git apply` read them."""

import difflib
import io
import os


def quoted(path: str) -> str:
    """The path, as a C string if it has anything that could be misread."""
    if path.isprintable() and not any(letter in path for letter in ' "\\'):
        return path
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'"{"".join(escaped)}"'


def unified(path: str, old: bytes, new: bytes) -> bytes:
    old_name, new_name = (os.fsencode(quoted(f"{side}/{path}")) for side in "ab")
    # Only LF ends a line for those tools. CR and form feed are part of one.
    old_lines, new_lines = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, old_name, new_name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
