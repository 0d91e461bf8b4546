"""The text that goes before a source: those of the files in headers/ whose names it uses."""

import functools
import os
import re
from collections.abc import Iterable

from rocarray._core.drivers.target import Target
from rocarray._core.user_kernels.dialect import known_headers
from rocarray._core.user_kernels.dialect.mentions import Mentions

_FOLDER = os.path.join(os.path.dirname(__file__), "headers")
_INCLUDE = re.compile(r'^#include "(.+)"$|^#pragma once$', re.MULTILINE)
_NUMBER = "(float|double|u?int|u?ll)"
_INTEGERS = ("char", "short", "int", "long", "longlong")
_SCALARS = ("float", "double", *_INTEGERS, *(f"u{name}" for name in _INTEGERS))
_ATOMIC = "atomic(Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)"

# The names that bring each header in. NVRTC has those of the first table built in.
_BUILT_IN = {
    "runtime.h": r"mem(cpy|set)|malloc|free|clock(64|_t)?|__nanosleep|__trap|__ld(g|c[agsv]|lu)|__st(wb|wt|cg|cs)",
    "new.h": r"new|delete",
    "assert.h": r"assert",
    "block_votes.h": r"__syncthreads_(count|and|or)",
    "warp.h": r"__(shfl(_up|_down|_xor)?|ballot|any|all|uni|match_a\w+|reduce_\w+)(_sync)?|__activemask|__syncwarp|"
    r"__lane_id",
    "scoped_atomics.h": rf"{_ATOMIC}_(block|system)",
    "vectors.h": rf"(?!uint3)(make_)?({'|'.join(_SCALARS)})[1-4]",
    "extremes.h": r"(u|ll|ull)?(min|max)|(l|ll)?abs",
    "math.h": r"(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|r?sqrt|cbrt|erfc?|[lt]gamma|fabs|"
    r"floor|ceil|trunc|l{0,2}(rint|round)|nearbyint|hypot|pow|fmod|remainder|fdim|nextafter|fmin|fmax|fma|copysign|"
    r"ldexp|scalbn|frexp|modf|nan|fdivide)f?|is(nan|inf|finite)|signbit",
    "special_math.h": r"((sin|cos|sincos)pi|erfc?inv|erfcx|normcdf(inv)?|cyl_bessel_i[01]|[jy][01n]|rcbrt|rhypot|"
    r"r?norm([34]d)?|scalbln|remquo)f?",
    "fast_math.h": r"__(exp|exp10|log|log2|log10|sin|cos|tan|tanh|sincos|pow|fdivide|saturate)f",
    "conversions.h": rf"__{_NUMBER}2{_NUMBER}_r[nzud]|__(float|double|u?int|longlong)_as_(float|double|u?int|longlong)|"
    r"__double2(hi|lo)int|__hiloint2double",
    "rounded_arithmetic.h": r"__[fd](add|sub|mul|div|rcp|r?sqrt|maf?|maf_ieee)_r[nzud]",
    "integers.h": r"__(popc|clz|ffs|brev)(ll)?|__byte_perm|__fns|__funnelshift_[lr]c?|__u?mul(24|hi|64hi)|__u?r?hadd|"
    r"__u?sad|__dp4a|__dp2a_(lo|hi)",
}
_ADDED = {
    "promoted_math.h": _BUILT_IN["math.h"],
    "atomics.h": _ATOMIC,
    "half.h": r"__\w*(?<!nv_)half\w*|make_half2",
    "std_traits.h": r"std",
    "std_limits.h": r"numeric_limits",
    "std_utility.h": r"std",
}
_RENAMED = {"texture.h": r"tex(1Dfetch|[123]D)|surf[123]D(read|write)|cuda(Texture|Surface)Object_t"}
_ONLY_NVIDIA = {"maskless_warp.h": r"__shfl(_up|_down|_xor)?|__ballot|__any|__all|__lane_id"}
# What else hipRTC 5 declares, in the header of its own that cannot be left out.
_ALSO_IN_HIP = (
    r"uint3|dim3|warpSize|__syncthreads|__threadfence(_block|_system)?|u?int(8|16|32|64|ptr)_t|half2?|__(low|high)2float|"
    r"(make_)?hip\w*Complex\w*|hipC(real|imag|abs|onj|add|sub|mul|div|fma)f?|cooperative_groups"
)
_HIP_MACROS = """
    __HIP__ __HIPCC__ __HIPCC_RTC__ __HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ __AMDGCN__
    __AMDGPU__ __AMDGCN_WAVEFRONT_SIZE __AMDGCN_WAVEFRONT_SIZE__
""".split()  # noqa: SIM905
# The oldest architecture that has all that is offered here. With less, sources would leave out their bfloat16 code.
_CUDA_MACROS = {
    "__CUDACC__": 1,
    "__CUDACC_RTC__": 1,
    "__CUDA_ARCH__": 800,
    "__CUDACC_VER_MAJOR__": 12,
    "__CUDACC_VER_MINOR__": 0,
    "__CUDACC_VER_BUILD__": 0,
}


@functools.cache
def _read(header: str) -> str:
    with open(os.path.join(_FOLDER, header), encoding="utf-8") as file:
        return file.read()


@functools.cache
def _patterns(table: tuple[tuple[str, str], ...]) -> dict[str, re.Pattern[str]]:
    return {header: re.compile(rf"^(?:{names})$", re.MULTILINE) for header, names in table}


def _used(table: dict[str, str], names: Iterable[str]) -> list[str]:
    lines = "\n".join(names)
    return [header for header, pattern in _patterns(tuple(table.items())).items() if pattern.search(lines)]


@functools.cache
def _definitions() -> dict[str, str]:
    """The lines of definitions.h by name, with the other spellings of CUDA's constants."""
    found = {}
    for line in re.finditer(r"^(?:using|#define) (\w+).*", _read("definitions.h"), re.MULTILINE):
        name = line[1]
        found[name] = line[0]
        if name.startswith("CUDART_"):
            value = line[0].split(maxsplit=2)[2]
            found.setdefault(f"{name}_F", f"#define {name}_F float({value})")
    return found | {
        name.replace("CUDART_", "HIP_"): line.replace("CUDART_", "HIP_")
        for name, line in found.items()
        if name.startswith("CUDART_")
    }


def offers(name: str) -> bool:
    """Whether a source may use this name, on every target, without declaring it."""
    return bool(_used(_BUILT_IN, [name]))


def has_native_warps(mentions: Mentions, option: str | None) -> bool:
    """Whether a warp is a whole wavefront. Unless it says, that is so for HIP source that has no lane masks."""
    if choice := option or mentions.warp:
        return choice == "native"
    is_hip = any(certain and header.startswith("hip/") for header, certain in mentions.headers.items())
    return is_hip and not any(re.fullmatch(r"__\w+_sync|__syncwarp", name) for name in mentions.names)


def prelude(target: Target, mentions: Mentions, *, native: bool, toolkit: bool) -> str:
    """With `toolkit`, NVIDIA's own headers are being read, and half comes only from them."""
    native = native and target.dialect == "hip"
    own = [_definitions()[name] for name in sorted((mentions.names - mentions.declared.keys()) & _definitions().keys())]
    names = mentions.names | set(re.findall(r"__\w+", "\n".join(own)))
    headers = [f"target_{target.dialect}.h", *_used(_BUILT_IN | _ADDED | _RENAMED, names)]
    for header in mentions.headers:
        headers += (known_headers.STANDARD | known_headers.VENDOR)[header]
    left_out = set() if target.dialect == "host" else {"host_special.h"}
    if target.dialect == "cuda":
        headers += _used(_ONLY_NVIDIA, names)
        left_out |= {*_BUILT_IN, *["half.h"] * toolkit} - {"assert.h"}  # NVRTC's assert does not heed NDEBUG
    text = _joined(headers, left_out) + _single_lines(own) + _standard_names(mentions) + _withheld_types(mentions)
    settings = {
        "__RA_WAVE": target.wave_size if target.dialect == "hip" else 32,
        "__RA_WARP": target.wave_size if native else 32,
        "__RA_NATIVE": int(native),
        {"hip": "ROCARRAY_AMD", "cuda": "ROCARRAY_NVIDIA", "host": "ROCARRAY_CPU"}[target.dialect]: 1,
    }
    renames = _renames(names | set(re.findall(r"\w+", text))) if target.dialect == "hip" else ""
    return f'#line 1 "rocarray.h"\n{_defines(settings)}{renames}{text}{_identity(target, native)}'


def _joined(headers: Iterable[str], seen: set[str]) -> str:
    def expand(header: str | None) -> str:
        if header is None or header in seen:
            return ""
        seen.add(header)
        return _INCLUDE.sub(lambda line: expand(line[1]), _read(header))

    return "".join(map(expand, headers))


def _defines(macros: dict[str, int]) -> str:
    return "".join(f"#undef {name}\n#define {name} {value}\n" for name, value in macros.items())


def _single_lines(lines: list[str]) -> str:
    types = "".join(f"{line}\n" for line in lines if line.startswith("using"))
    macros = (f"#ifndef {re.split(r'[ (]', line)[1]}\n{line}\n#endif\n" for line in lines if line.startswith("#"))
    return f"inline namespace __ra_cuda {{\n{types}}}\n{''.join(macros)}"


def _withheld_types(mentions: Mentions) -> str:
    """A macro for where <stdint.h> is included, with the types that the source declares only under some #if."""
    unsure = sorted(name for name, certain in mentions.declared.items() if not certain and name.endswith("_t"))
    return f"#define __RA_WITHHELD_TYPES {' '.join(_definitions().get(name, '') for name in unsure)}\n"


def _standard_names(mentions: Mentions) -> str:
    """The C library's names that the source looks for in std."""
    in_c = "|".join((_BUILT_IN["math.h"], r"l{0,2}abs|mem(cpy|set)|malloc|free|printf|size_t|ptrdiff_t|remquo"))
    lines = [f"using ::{name};" for name in sorted(mentions.in_std) if re.fullmatch(in_c, name)]
    lines += [line for name in sorted(mentions.in_std) if (line := _definitions().get(name, "")).startswith("using")]
    return "namespace std {\n" + "\n".join(lines) + "\n}\n" if lines else ""


def _renames(names: set[str]) -> str:
    """Other spellings for our names, where hipRTC insists on declaring them too."""
    ours = re.compile("|".join((*_BUILT_IN.values(), *_ADDED.values(), _ALSO_IN_HIP)))
    names = names | {f"{scalar}{length}" for scalar in _SCALARS for length in "1234"}  # pasted together in headers
    names -= {"new", "delete", "assert"}
    clashing = sorted(name for name in names if ours.fullmatch(name) and not name.startswith("__ra"))
    lines = "".join(f"#undef {name}\n#define {name} __ra_own_{name}\n" for name in clashing)
    return f"#ifdef RA_HIP_HEADERS\n{lines}#endif\n"


def _identity(target: Target, native: bool) -> str:
    """The macros by which a source tells where it is. With 32-lane warps it has to take its branches for CUDA."""
    if native:
        width = target.wave_size
        return _defines(dict.fromkeys(_HIP_MACROS, 1) | {name: width for name in _HIP_MACROS if "WAVEFRONT" in name})
    version = "#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)\n"
    version += "#ifndef CUDART_VERSION\n#define CUDART_VERSION CUDA_VERSION\n#endif\n"
    if target.dialect == "cuda":
        return version
    return "".join(f"#undef {name}\n" for name in _HIP_MACROS) + _defines(_CUDA_MACROS) + version
