"""Every Python block in the manual runs, and every link leads somewhere. A page's blocks share one fresh process."""

import re
from pathlib import Path

import pytest
from support import cpu_only, one_gpu, run_script
from support.peers import need, need_dask_entry_point

REPOSITORY = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FENCED = re.compile(r"^ *```(\w*)\n.*?^ *```$", re.MULTILINE | re.DOTALL)
MANUAL = [REPOSITORY / "README.md", REPOSITORY / "benchmarks/README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if "```python" in page.read_text(encoding="utf-8")]
RUN_IN_FOLDER = """
    import os, sys
    folder, page, source = sys.argv[1:]
    os.chdir(folder)
    exec(compile(source, page, "exec"), {"__name__": "__main__"})
"""

# The page on Dask starts clusters, as interop/test_dask_workers.py does in the first tier.
CASES = [pytest.param(page, id=page.name, marks=[pytest.mark.exhaustive] * (page.name == "dask.md")) for page in PAGES]
every_page = pytest.mark.parametrize("page", CASES)


def run_page(page, device, folder):
    text = page.read_text(encoding="utf-8")
    if page.name == "dask.md":
        need("distributed")
        need_dask_entry_point()
    if page.name == "scaling.md":
        need("mpi4py")
    blocks = list(BLOCK.finditer(text))
    assert len(blocks) == text.count("```python"), "a block is indented or not closed, and would not be run"
    source = ""
    for block in blocks:  # blank lines in place of the prose make tracebacks point into the page
        source += "\n" * (text.count("\n", 0, block.start(1)) - source.count("\n")) + block[1]
    run_script(RUN_IN_FOLDER, folder, page, source, device=str(device))


@cpu_only
@every_page
def test_examples_run_on_the_cpu(page, device, tmp_path):
    run_page(page, device, tmp_path)


@pytest.mark.exhaustive
@one_gpu
@every_page
def test_examples_run_on_a_gpu(page, device, tmp_path):
    run_page(page, device, tmp_path)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Yield the file and the anchor of each link within the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    return [
        (to.name, anchor) for to, anchor in links(page) if not to.exists() or (anchor and anchor not in anchors(to))
    ]


def test_every_link_and_anchor_resolves():
    assert {page.name: broken for page in MANUAL if (broken := broken_links(page))} == {}


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `top`, at last\n[a](#the-top-at-last) [b](page.md#bottom) [`c`](gone.md)\n")
    assert broken_links(page) == [("page.md", "bottom"), ("gone.md", "")]


def test_the_readme_leads_to_every_page():
    assert set(REPOSITORY.glob("docs/*.md")) - {to for to, _ in links(REPOSITORY / "README.md")} == set()


def test_no_python_block_escapes_under_another_label():
    labels = {label for page in MANUAL for label in FENCED.findall(page.read_text(encoding="utf-8"))}
    assert labels <= {"python", "cython", "cpp", "sh", "text", "toml"}


def test_the_files_that_the_manual_names_exist():
    named = re.compile(r"[` ]((?:tests|examples|benchmarks|scripts|docs|_core|_routines)/[\w/.-]*[\w/])[` ]")
    paths = {path for page in MANUAL for path in named.findall(prose(page))}
    missing = [path for path in paths if not any(REPOSITORY.glob(f"{'rocarray/' * (path[0] == '_')}{path}*"))]
    assert len(paths) > 30 and missing == []
