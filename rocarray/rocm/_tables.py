"""Text in columns, for reports."""

from collections.abc import Iterable, Sequence


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def format_table(headings: list[str], rows: Iterable[Sequence[str]]) -> str:
    """Line up the rows under the headings, numbers to the right. Without rows there is no table."""
    lines = [headings, *([_printable(cell) for cell in row] for row in rows)]
    if len(lines) == 1:
        return ""
    aligns = ["<" if heading in (headings[0], "operations", "source") else ">" for heading in headings]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{align}{width}}" for cell, align, width in zip(line, aligns, widths, strict=True)).rstrip()
        for line in lines
    )
