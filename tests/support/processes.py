"""Run a script in a fresh Python process."""

import os
import pickle
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import rocarray

TESTS = Path(__file__).resolve().parents[1]
REPOSITORY = TESTS.parent
INHERITED_PATH = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
CALL = """
    import pickle, sys
    from pathlib import Path

    path = Path(sys.argv[1])
    function, arguments = pickle.loads(path.read_bytes())
    path.write_bytes(pickle.dumps(function(*arguments)))
"""


def run_script(source, *arguments, device=None, env=None, python=(sys.executable,), check=True, timeout=300):
    """Run Python source text (or the file at a Path) and return the CompletedProcess, with its output as text.

    The script sees this process's rocarray, stand-in and kernel cache, and can import `support`. `device` becomes its
    default device, which is otherwise the CPU. `env` changes its environment: None removes a variable.
    """
    __tracebackhide__ = True
    path = os.pathsep.join([str(Path(rocarray.__file__).parents[1]), str(TESTS), *INHERITED_PATH])
    changes = {"PYTHONPATH": path, "ROCARRAY_DEVICE": device or "cpu", **(env or {})}
    environment = {name: str(value) for name, value in {**os.environ, **changes}.items() if value is not None}
    program = [source] if isinstance(source, Path) else ["-c", textwrap.dedent(source)]
    command = [str(word) for word in (*python, *program, *arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=timeout)
    if check and result.returncode != 0:
        raise AssertionError(f"the script ended with status {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def call_in_process(run, function, *arguments):
    """Call a module's function in the process that `run`, which is like `run_script`, starts."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "call")
        path.write_bytes(pickle.dumps((function, arguments)))
        run(CALL, path, timeout=1200)
        return pickle.loads(path.read_bytes())
