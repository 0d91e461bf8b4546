"""`rocarray port` keeps every byte that it has no reason to change, and its diff is one that other tools apply."""

import errno
import os
import random
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import rocm_packages, run_script
from support.processes import INHERITED_PATH, REPOSITORY

import rocarray
from rocarray._cli.port import writing

OLD, NEW = b"import cupy as cp", b"import rocarray.cuda_compat as cp"
NAMES = ["plain", "with space", "ünï", 'quo"te', "tab\tbed", "new\nline", "back\\slash", "-dash", os.fsdecode(b"\xff")]


def random_files(seed):
    """Python files as editors save them, each with a mark where the import goes."""
    choose = random.Random(seed)
    files = {}
    for number in range(45):
        encoding, word = choose.choice(
            [("utf-8", "é\u2028"), ("latin-1", "é\x85"), ("shift_jis", "表"), ("cp1251", "я")]
        )
        lines = [f"# {word} coding: {encoding}" if encoding != "utf-8" else "", f"a = '{word}'; @  # cupy {word}"]
        lines += choose.choices(["", "\f", "b = 1  ", "if a:\t@", "#-- a/b", "@"], k=choose.randrange(12))
        ends = choose.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
        text = "".join(line + choose.choice(ends) for line in lines)
        text = "\ufeff" * (encoding == "utf-8" and choose.random() < 0.5) + choose.choice([text, text.rstrip("\r\n")])
        files[f"{choose.choice(NAMES)}/{choose.choice(NAMES)}{number}.py"] = text.encode(encoding)
    return files


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("tool", ["--write", "patch -p1", "git apply"])
def test_only_the_imports_change(port, project, tool):
    files = random_files(seed=1)
    before = {name: data.replace(b"@", OLD) for name, data in files.items()}
    outcome = port(before)
    assert (outcome.status, outcome.report) == (0, []) and contents(project) == before
    if tool == "--write":
        assert port({}, "--write").summary == "0 problems, and 45 files changed."
    else:
        if not shutil.which(tool.split()[0]):
            rocm_packages.missing(f"{tool} is not installed")
        subprocess.run(tool.split(), input=outcome.diff, check=True, capture_output=True)
    assert contents(project) == {name: data.replace(b"@", NEW) for name, data in files.items()}
    assert port().diff == b""


def test_paths_start_from_the_working_folder_or_else_from_the_project(port, project, monkeypatch):
    assert port({"src/a.py": OLD}, path=project / "src").diff.startswith(b"--- a/src/a.py\n+++ b/src/a.py\n")
    assert port(path="src/a.py").diff.startswith(b"--- a/src/a.py\n")
    monkeypatch.chdir(project / "src")
    assert port(path="..").diff.startswith(b"--- a/src/a.py\n")


def test_modes_are_kept_and_other_files_are_not_touched(port, project):
    modes = {"script": 0o755, "a.py": 0o444, "b.pyi": 0o600}
    port({**dict.fromkeys(modes, b"#!/usr/bin/env python3\n" + OLD), "c.py": "import os"})
    for name, mode in modes.items():
        os.chmod(name, mode)
        os.utime(name, (0, 0))
    untouched = os.stat("c.py")
    port({}, "--write")
    assert {name: os.stat(name).st_mode & 0o7777 for name in modes} == modes
    assert all(Path(name).read_bytes().endswith(NEW) and os.stat(name).st_mtime > 0 for name in modes)
    assert (os.stat("c.py").st_ino, os.stat("c.py").st_mtime) == (untouched.st_ino, untouched.st_mtime)


def test_links_stay_links_and_are_not_followed(port, project):
    (project.parent / "outside.py").write_bytes(OLD)
    links = {"in.py": "a.py", "out.py": "../outside.py", "up": "..", "broken.py": "absent.py", "loop.py": "loop.py"}
    for name, target in links.items():
        os.symlink(target, name)
    report = port({"a.py": OLD}, "--write").report
    assert [line.split(": ")[0] for line in report] == ["broken.py", "loop.py", "out.py", "up"]
    assert {name: os.readlink(name) for name in links} == links
    assert (Path("in.py").read_bytes(), Path("out.py").read_bytes()) == (NEW, OLD)
    port({}, "--write", path="out.py")  # naming a link is asking for its target
    assert os.path.islink("out.py") and Path("out.py").read_bytes() == NEW


def test_environments_and_hidden_folders_are_skipped(port):
    files = dict.fromkeys([".git/a.py", "env/lib/a.py", "env/pyvenv.cfg", "x/site-packages/a.py", "notes.txt"], OLD)
    assert port(files)[:3] == (0, b"", [])


@pytest.mark.parametrize(
    ("name", "data", "start"),
    [
        ("a.py", OLD + b"\nprint 'x'", "a.py:2: left alone: this Python cannot parse it"),
        ("a.py", OLD + b"\n\n\xe9 = 1", "a.py:3: left alone: it is not valid utf-8"),
        ("a.py", b"# coding: nonsense\n" + OLD, "a.py: left alone: this Python cannot parse it (unknown encoding"),
        ("a.py", b"# coding: hex\n" + OLD, "a.py: left alone: this Python cannot parse it"),
        ("a.py", b"# coding: cp932\n# \x87\x90\n" + OLD, "a.py: left alone: writing it in cp932 would change"),
        ("a.py", OLD + b"\n1" + b"+1" * 100_000, "a.py: left alone: this Python cannot parse it"),
        ("a.py", OLD.decode().encode("utf-16"), "a.py: left alone: it is in UTF-16"),
        ("a.cu", b"cudaFree\0", "a.cu: left alone: it is binary"),
        ("a.cu", b"// a\rcudaFree(0);", "a.cu: left alone: its lines end in CR alone"),
        ("\x1b[2J.cu", b"\0", '"\\033[2J.cu": left alone'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_reported_and_the_rest_is_ported(port, project, name, data, start):
    outcome = port({name: data, "good.py": OLD}, "--write")
    assert outcome.status == 1 and [line[: len(start)] for line in outcome.report] == [start]
    assert contents(project) == {name: data, "good.py": NEW}


def test_what_cannot_be_read_is_reported(port, monkeypatch):
    def refuse(path):
        raise PermissionError(errno.EACCES, "Permission denied")

    os.mkfifo("pipe.py")
    monkeypatch.setattr(Path, "read_bytes", refuse)  # modes do not stop root
    expected = [
        "a.py: left alone: it cannot be read (Permission denied)",
        "pipe.py: left alone: it is not a regular file",
    ]
    assert port({"a.py": OLD}).report == expected


@pytest.mark.parametrize(("call", "failing"), [("fsync", 5), ("replace", 3)])
def test_a_failure_while_writing_changes_nothing(port, project, monkeypatch, call, failing):
    real, calls = getattr(os, call), []

    def flaky(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    files = dict.fromkeys(["a.py", "b.py", "c.py"], OLD)
    monkeypatch.setattr(os, call, flaky)
    outcome = port(files, "--write")
    assert outcome.status == 2 and "No space left" in outcome.summary and outcome.summary.endswith("Nothing changed.")
    assert contents(project) == files


def test_an_edit_made_meanwhile_is_not_lost(port, project, monkeypatch):
    apply = writing.apply
    monkeypatch.setattr(writing, "apply", lambda changes: (Path("b.py").write_bytes(b"mine"), apply(changes)))
    assert "b.py: another program has changed it" in port({"a.py": OLD, "b.py": OLD}, "--write").summary
    assert contents(project) == {"a.py": OLD, "b.py": b"mine"}


@pytest.mark.parametrize(("path", "words"), [("absent", "No such file"), ("", "No such file"), ("a.txt", "neither a")])
def test_a_wrong_path_is_an_error(port, path, words):
    outcome = port({"a.py": OLD, "a.txt": OLD}, "--write", path=path)
    assert outcome.status == 2 and words in outcome.summary and Path("a.py").read_bytes() == OLD


def test_the_module_runs_as_a_command_and_runs_none_of_the_project(project):
    trap = OLD + b"\nopen('ran', 'w')\n"
    names = ["__init__.py", "conftest.py", "cupy.py", "difflib.py", "setup.py"]
    for name in names:
        Path(name).write_bytes(trap)
    path = os.pathsep.join([str(Path(rocarray.__file__).parents[1]), *INHERITED_PATH])
    command = [sys.executable, "-m", "rocarray", "port", "."]
    result = subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert result.stdout.count(b"+" + NEW) == len(names) and sorted(os.listdir()) == names


def test_the_console_command_is_declared():
    entry = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["scripts"]["rocarray"]
    result = run_script(f"import pkgutil; pkgutil.resolve_name({entry!r})()", "--version")
    assert result.stdout == f"rocarray {rocarray.__version__}\n"


def test_a_suffix_may_be_in_capitals(ported):
    assert (ported("A.PY", OLD), ported("A.CU", b"cudaEvent_t")) == (NEW, b"hipEvent_t")


def test_no_device_is_needed(project):
    Path("a.py").write_text("import cupy\ncupy.cuda.Stream.null.ptr, cupy.cuda.runtime.is_hip, cupy.random.rand")
    result = run_script("import sys, rocarray._cli as cli; sys.exit(cli.main())", "port", ".", device="rocm:99")
    assert result.stderr.startswith("0 problems, and 1 file to change")
