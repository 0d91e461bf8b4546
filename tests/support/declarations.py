"""Check the declarations in an api.pxd against a vendor's real headers, by compiling static assertions."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rocarray

CORE = Path(rocarray.__file__).parent / "_core"

# Two types agree if a call cannot tell them apart. We write `void*` for handles and device addresses, and `int` for
# enumerations. Anything more specific that we point at must agree in turn.
AGREEMENT = """
#include <cstddef>
#include <cstdint>
#include <type_traits>
template <class Ours, class Theirs> constexpr bool agree() {
  using namespace std;
  if constexpr (is_pointer_v<Ours>) {
    using Target = remove_cv_t<remove_pointer_t<Ours>>;
    if constexpr (is_void_v<Target>) return is_pointer_v<Theirs> || is_same_v<Theirs, unsigned long long>;
    else if constexpr (is_pointer_v<Theirs>) return agree<Target, remove_cv_t<remove_pointer_t<Theirs>>>();
    else return false;
  } else if constexpr (is_enum_v<Theirs>) return is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  else if constexpr (is_integral_v<Ours> && is_integral_v<Theirs>)
    return sizeof(Ours) == sizeof(Theirs) && is_signed_v<Ours> == is_signed_v<Theirs>;
  else return is_same_v<Ours, Theirs>;
}
template <class Ours> struct Declared;
template <class Result, class... Ours> struct Declared<Result(Ours...)> {
  template <class R, class... Theirs> static constexpr bool matches(R (*)(Theirs...)) {
    if constexpr (sizeof...(Ours) != sizeof...(Theirs)) return false;
    else return agree<Result, R>() && (agree<Ours, Theirs>() && ...);
  }
};
// A macro such as ((void*)0x03) is no constant expression, so its number is read from its spelling.
constexpr long hexadecimal(const char* text) {
  while (*text++ != 'x') {}
  long value = 0;
  for (; *text >= '0' && *text <= '9'; ++text) value = 16 * value + (*text - '0');
  return value;
}
#define SPELLING(macro) #macro
#define MARKER(macro) hexadecimal(SPELLING(macro))
"""


class Declarations:
    """The structs of functions and the constants of one api.pxd."""

    def __init__(self, package, name="api"):
        text = (CORE / package / f"{name}.pxd").read_text()
        self.constants = {name: int(value) for name, value in re.findall(r"^    (\w+) = (-?\d+)$", text, re.M)}
        self.structs = {
            name: {
                member: f"{result}({' '.join(parameters.split())})"
                for result, member, parameters in re.findall(r"^    (\S.*?) \(\*(\w+)\)\(([^)]*)\)", body, re.M)
            }
            for name, body in re.findall(r"^cdef struct (\w+):.*\n((?:    .*\n)+)", text, re.M)
        }

    def functions(self, struct, symbols):
        """The conditions under which a struct's members are these functions."""
        members = self.structs[struct]
        assert list(members) == list(symbols), "a table of symbols must follow the order of its struct"
        return [f"Declared<{members[member]}>::matches({symbol})" for member, symbol in symbols.items()]

    def values(self, names):
        """The conditions under which our constants have the values of theirs, given as {ours: theirs}."""
        return [f"(long)({theirs}) == {self.constants[ours]}" for ours, theirs in names.items()]


def failures(headers, conditions, flags):
    """The compiler's errors for the conditions that do not hold."""
    lines = ["#define __HIP_DISABLE_CPP_FUNCTIONS__", *(f"#include <{header}>" for header in headers)]  # no overloads
    lines += [AGREEMENT, *(f'static_assert({condition}, "{condition}");' for condition in conditions)]
    command = [shutil.which("g++") or "c++", "-std=c++17", "-fsyntax-only", "-w", *flags, "-x", "c++", "-"]
    environment = {**os.environ, "LC_ALL": "C"}
    result = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, env=environment)
    errors = [line for line in result.stderr.splitlines() if "error" in line]
    assert bool(errors) == bool(result.returncode), result.stderr
    return errors


def cuda_flags(*headers):
    """The options that find these headers in a CUDA toolkit or NVIDIA's wheels. Without them the test is skipped."""
    folders = [Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"), "include")]
    folders += [folder for entry in sys.path for folder in Path(entry).glob("nvidia/*/include")]
    for header in headers:
        if not any((folder / header).exists() for folder in folders):
            pytest.skip(f"CUDA's {header} is not installed")
    return [f"-I{folder}" for folder in folders]
