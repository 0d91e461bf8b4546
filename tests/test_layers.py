"""The package's structure: imports go downward only, and vendors' names stay at the bottom."""

import re
from pathlib import Path

import pytest

import rocarray

PACKAGE = Path(rocarray.__file__).parent

# From the bottom up. A module may import from its own layer and those below. The longest match places it.
LAYERS = [
    ["_core.fibers", "_core.upcalls", "_core.caller", "_core.block_math", "_core.preferences", "_core.publishing"],
    ["_core.drivers"],
    ["_core.runtime"],
    ["_core.vendor"],
    ["_core.codegen", "_core.kernels"],
    ["_core.dtypes", "_core.layout", "_core.strided"],
    ["_core.window"],
    ["_core"],
    ["_core.ndarray"],
    ["_core.user_kernels"],
    ["_routines"],
    ["rocm", "cuda", "random", "fft", "emath", "lib", "linalg", "testing"],
    ["polynomial"],
    [""],
    ["scipy", "backends"],
    ["nn._autograd"],
    ["nn"],
    ["amp", "optim", "distributed"],
    ["parallel"],
    ["cuda_compat"],
    ["_cli"],
]

VENDOR_NAME = re.compile(
    r"\b(hip[A-Z]\w*|hiprtc\w*|nvrtc\w*|cu[A-Z]\w*|cuda[A-Z]\w*|(roc|hip|cu)(blas|solver|fft|sparse)\w*|miopen\w*|"
    r"cudnn\w*|[rn]ccl\w*|libamdhip\w*|libcuda\w*|__builtin_amdgcn\w*|__ocml\w*|__nv_\w*|__shfl\w*|__syncthreads|"
    r"threadIdx|blockIdx|gfx\d\w*|sm_\d+|__HIP\w*|__CUDA\w*|__AMD\w*)\b"
)
KNOWS_VENDORS = (
    "_cli/doctor/",
    "_cli/port/",
    "_cli/selftest/parts/",
    "_core/drivers/",
    "_core/vendor/",
    "_core/kernels/prelude_",
    "_core/user_kernels/",
    "cuda_compat/",
)
COMMENT_OR_DOCSTRING = re.compile(r'""".*?"""|(?<!\S)(?:# |// )[^\n]*', re.DOTALL)
IMPORT = re.compile(r"^([ \t]*)(?:from (\S+) c?import (\([^)]*\)|.*)|c?import ([\w.]+(?:, [\w.]+)*))", re.MULTILINE)


def sources(*suffixes):
    """The text of the package's files, without comments, by their paths in it."""
    paths = sorted(path for path in PACKAGE.rglob("*") if path.suffix in suffixes)
    return {str(path.relative_to(PACKAGE)): COMMENT_OR_DOCSTRING.sub("", path.read_text()) for path in paths}


def module_name(path):
    return ".".join(part for part in ("rocarray", *Path(path).with_suffix("").parts) if part != "__init__")


def layer(module):
    inner = module.removeprefix("rocarray") + "."
    levels = {name: level for level, names in enumerate(LAYERS) for name in names}
    return levels[max((name for name in levels if inner.startswith(f".{name}.")), key=len, default="")]


def imports(files):
    """Yield the file, the module, and whether the statement is indented, for each import within the package."""
    modules = {module_name(path) for path in files}
    for path, text in files.items():
        text = re.sub(r"^if [\w.]*TYPE_CHECKING:\n(?:[ \t].*\n|\n)*", "", text, flags=re.MULTILINE)  # never executed
        for indent, origin, names, plain in IMPORT.findall(text):
            assert not origin.startswith("."), f"{path} has a relative import"
            targets = [f"{origin}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", names)] or plain.split(", ")
            for target in {target if target in modules else origin or target for target in targets}:
                if target.partition(".")[0] == "rocarray":
                    yield path, target, bool(indent)


def upward_imports(files):
    return [(path, target) for path, target, _ in imports(files) if layer(target) > layer(module_name(path))]


def hidden_imports(files):
    return [(path, target) for path, target, indented in imports(files) if indented]


def vendor_names(files):
    above = {path: text for path, text in files.items() if not path.startswith(KNOWS_VENDORS)}
    names = [(path, found[0]) for path, text in above.items() for found in VENDOR_NAME.finditer(text)]
    public = [("rocm/__init__.py", "rocblas"), ("backends/__init__.py", "miopen"), ("_core/dnn/plans.py", "miopen")]
    return [name for name in names if name not in public]  # the names of modules that serve any device


def test_imports_go_downward():
    assert upward_imports(sources(".py", ".pyx", ".pxd")) == []


def test_no_import_hides_inside_a_function():
    assert hidden_imports(sources(".py", ".pyx", ".pxd")) == []


def test_no_vendor_is_named_above_the_drivers():
    assert vendor_names(sources(".py", ".pyx", ".pxd", ".h")) == []


@pytest.mark.parametrize(
    ("check", "path", "text", "culprit"),
    [
        (upward_imports, "_core/runtime/pool.pxd", "from rocarray._core.window.tape cimport T", "window.tape"),
        (upward_imports, "_core/views.pyx", "from rocarray._core import (\n    views,\n    ndarray,\n)", "ndarray"),
        (upward_imports, "_routines/sets.py", "import rocarray", "rocarray"),
        (hidden_imports, "rocm/tools.py", "def f():\n    from rocarray._core.views import g", "views"),
        (vendor_names, "_core/kernels/rows.h", "x = __shfl_down_sync(mask, x, 1);", "__shfl_down_sync"),
        (vendor_names, "_core/runtime/pool.pyx", "hipMalloc(&pointer, nbytes)", "hipMalloc"),
    ],
)
def test_each_check_finds_a_planted_offence(check, path, text, culprit):
    [(found_in, found)] = check({"_core/ndarray.pyx": "", "_core/views.pyx": "", path: text})
    assert found_in == path and found.endswith(culprit)
