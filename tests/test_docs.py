"""Every `python` block in the README and docs/ runs. A page's blocks share one namespace, in a fresh process."""

import re
from pathlib import Path

import pytest
from support import cpu_only, one_gpu, run_script
from support.peers import need, need_dask_entry_point

REPOSITORY = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md")))
    if "```python" in page.read_text(encoding="utf-8")
]
RUN_IN_FOLDER = """
    import os, sys
    folder, page, source = sys.argv[1:]
    os.chdir(folder)
    exec(compile(source, page, "exec"), {"__name__": "__main__"})
"""

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_page(page, device, folder):
    text = page.read_text(encoding="utf-8")
    if page.name == "dask.md":
        need("distributed")
        need_dask_entry_point()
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
