"""Read nvcc's, NVRTC's and hipcc's options, and say them again for one target. Only known options pass."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence

from rocarray._core.drivers.target import Target
from rocarray._core.user_kernels.dialect.lexer import text_at, tokenize

_WITH_VALUE = {
    "define": "D define-macro",
    "undefine": "U undefine-macro",
    "folder": "I include-path isystem",
    "header": "include pre-include",
    "standard": "std",
    "fused": "fmad",
    "flush": "ftz",
    "exact_division": "prec-div",
    "exact_root": "prec-sqrt",
    "registers": "maxrregcount",
    "warp": "warp",
    # The device decides the architecture, and the rest tune only NVIDIA's tools or their messages.
    "ignored": """arch gpu-architecture code gpu-code gencode generate-code offload-arch amdgpu-target Xptxas
        ptxas-options Xcompiler compiler-options Xcudafe diag-suppress diag-warn diag-error dopt rdc
        relocatable-device-code split-compile optimize""",
}
_SETTINGS = {spelling: setting for setting, spellings in _WITH_VALUE.items() for spelling in spellings.split()}
_FAST = ("fused=true", "flush=true", "exact_division=false", "exact_root=false", "fast=true")
_FLAGS = {
    **dict.fromkeys(("use_fast_math", "use-fast-math", "ffast-math", "Ofast"), _FAST),
    **dict.fromkeys(("ffp-contract=fast", "ffp-contract=on"), ("fused=true",)),
    "ffp-contract=off": ("fused=false",),
    "fgpu-flush-denormals-to-zero": ("flush=true",),
    "fno-gpu-flush-denormals-to-zero": ("flush=false",),
    **dict.fromkeys(("lineinfo", "generate-line-info", "G", "device-debug", "g"), ("lines=true",)),
}
_IGNORED_FLAGS = re.compile(
    r"O[0-3s]?|w|W[a-z][a-z0-9+=-]+|disable-warnings|restrict|default-device|device-as-default-execution-space|"
    r"(expt-)?(relaxed-constexpr|extended-lambda)|extra-device-vectorization|device-int128|dc|device-c|dw|device-w|"
    r"ewp|extensible-whole-program|minimal|(no-)?(display-error-number|source-include)|m64|fPIC|munsafe-fp-atomics"
)
_MACRO = re.compile(r"[A-Za-z_]\w*(\([\w ,.]*\))?", re.ASCII)
_STANDARDS = {"03": 17, "11": 17, "14": 17, "17": 17, "1z": 17, "20": 20, "2a": 20}


@dataclasses.dataclass
class Options:
    """What a user's options ask for, on any target."""

    macros: list[str] = dataclasses.field(default_factory=list)  # as #define and #undef lines
    folders: list[str] = dataclasses.field(default_factory=list)
    headers: list[str] = dataclasses.field(default_factory=list)  # to include first
    standard: int = 17
    warp: str | None = None  # "32" or "native"
    registers: int | None = None
    fused: bool = True
    flush: bool = False
    exact_division: bool = True
    exact_root: bool = True
    fast: bool = False
    lines: bool = False


def read(words: Sequence[str]) -> Options:
    """Raise ValueError for an option that is unknown or has a wrong value."""
    if isinstance(words, str) or not all(isinstance(word, str) for word in words):
        raise TypeError(f"options must be a sequence of strings, such as ('-DN=4',), not {words!r}")
    options = Options()
    rest = iter(words)
    for word in rest:
        for setting, value in _settings(word, rest):
            try:
                _apply(options, setting, value)
            except ValueError as error:
                raise ValueError(f"the compiler option {word!r} {error}, not {value!r}") from None
    return options


def _settings(given: str, rest: Iterator[str]) -> list[tuple[str, str]]:
    word = given.strip()
    bare = word.removeprefix("-").removeprefix("-")
    if not word or (bare != word and _IGNORED_FLAGS.fullmatch(bare)):
        return []
    if bare != word and bare in _FLAGS:
        return [(setting, value) for setting, _, value in (part.partition("=") for part in _FLAGS[bare])]
    match = re.fullmatch(r"--?([\w-]+)(?:[= ]\s*(.*))?", word, re.DOTALL)
    if not (match and match[1] in _SETTINGS):
        match = re.fullmatch(r"-([DUI])(.+)", word, re.DOTALL)
    if not match:
        raise ValueError(
            f"the compiler option {word!r} is not known. Those that have an effect are -D, -U, -I, --pre-include, "
            "--std, --use_fast_math, --fmad, --ftz, --prec-div, --prec-sqrt, --maxrregcount, -lineinfo and --warp"
        )
    value = match[2] if match[2] is not None else next(rest, None)
    if value is None:
        raise ValueError(f"the compiler option {word!r} needs a value")
    setting = _SETTINGS[match[1]]
    if setting in ("folder", "header"):  # trailing spaces and outer quotes go, unless the name really has them
        whole = value if match[2] is None else value + given[len(given.rstrip()) :]
        value = whole if os.path.exists(whole) else re.sub(r'(?s)\A"(.*)"\Z', r"\1", value)
    return [(setting, value)]


def _apply(options: Options, setting: str, value: str) -> None:
    if setting in ("define", "undefine"):
        name, equals, body = value.partition("=")
        _require(_MACRO.fullmatch(name.strip()), "takes a macro's name")
        ends = not re.search(r"[\n\r\0]", body) and text_at(tokenize(f"{body}\n@")[::-1], 0) == "@"
        _require(ends and not body.rstrip().endswith("\\"), "takes a value that ends on its line")
        options.macros.append(f"#undef {name.partition('(')[0]}")
        if setting == "define":
            options.macros.append(f"#define {name.strip()} {body if equals else 1}")
    elif setting == "folder":
        _require(value and "\0" not in value, "takes a folder")
        options.folders.append(os.path.abspath(value))
    elif setting == "header":
        _require(value and "\0" not in value, "takes a file's name")
        options.headers.append(value)
    elif setting == "standard":
        year = value.removeprefix("c++").removeprefix("gnu++")
        _require(year in _STANDARDS, "takes c++11, c++14, c++17 or c++20")
        options.standard = _STANDARDS[year]
    elif setting == "registers":
        _require(re.fullmatch(r"[0-9]{1,3}", value), "takes a number of registers")
        options.registers = int(value)
    elif setting == "warp":
        _require(value in ("32", "native"), "takes 32 or native")
        options.warp = value
    elif setting != "ignored":
        _require(value in ("true", "false", "1", "0"), "takes true or false")
        setattr(options, setting, value in ("true", "1"))


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def for_target(options: Options, target: Target) -> tuple[str, ...]:
    """The options for a target's compiler. No text of the user's is among them."""
    standard = f"-std=c++{options.standard}"
    if target.dialect == "host":  # it rounds every operation by itself, which each of the options allows
        # A large local array must hit the guard beneath its thread's stack, and not step over it into another's.
        return standard, "-fpermissive", "-Wno-narrowing", "-fstack-clash-protection"
    if target.dialect == "cuda":
        switches = {
            "fmad": options.fused,
            "ftz": options.flush,
            "prec-div": options.exact_division,
            "prec-sqrt": options.exact_root,
        }
        return (
            f"-{standard}",
            "--device-as-default-execution-space",
            *["--use_fast_math"] * options.fast,
            *(f"--{name}={str(value).lower()}" for name, value in switches.items()),
            *[f"--maxrregcount={options.registers}"] * (options.registers is not None),
            *["--generate-line-info"] * options.lines,
        )
    return (
        standard,
        "-O3",
        *["-ffp-contract=off"] * (not options.fused),
        "-fgpu-flush-denormals-to-zero" if options.flush else "-fno-gpu-flush-denormals-to-zero",
        *["-fno-hip-fp32-correctly-rounded-divide-sqrt"] * (not options.exact_division and not options.exact_root),
        "-munsafe-fp-atomics",  # the hardware's own, which are right for device memory
        # CUDA code often sets a variable in one lane and shuffles it to the rest. Clang would take the other lanes'
        # passing it as proof that all of them set it, and drop the condition.
        *("-Xclang", "-no-enable-noundef-analysis"),
        # NVRTC lets these pass.
        *("-fno-strict-aliasing", "-fno-strict-return", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-everything"),
    )
