"""Runs `rocarray port` on a project in a temporary folder, which is the working one."""

from typing import NamedTuple

import pytest

from rocarray._cli import main


class Outcome(NamedTuple):
    status: int
    diff: bytes
    report: list[str]  # without the summary
    summary: str


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def port(project, capfdbinary):
    """Write the files, given as text or bytes by their names, and run the command."""

    def run(files=(), *options, path="."):
        for name, content in dict(files).items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            status = main(("port", str(path), *options))
        except SystemExit as stop:
            status = stop.code
        output = capfdbinary.readouterr()
        *report, summary = output.err.decode().splitlines()
        return Outcome(status, output.out, report, summary)

    return run


@pytest.fixture
def ported(port, project):
    """What one file becomes, which a second run must leave as it is."""

    def run(name, content):
        port({name: content}, "--write")
        assert port().diff == b""
        result = (project / name).read_bytes()
        return result.decode() if isinstance(content, str) else result

    return run
