"""Make a user's CUDA C++ or HIP C++ compile, and mean the same, on AMD GPUs, NVIDIA GPUs and the CPU.

`lexer` and `findings` also work by themselves, on source that is not being compiled.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rocarray._core.drivers.target import Target
from rocarray._core.user_kernels.dialect.expansion import Expansion, NeedsToolkit
from rocarray._core.user_kernels.dialect.lexer import tokenize
from rocarray._core.user_kernels.dialect.options import Options, for_target, read
from rocarray._core.user_kernels.dialect.prelude import has_native_warps, prelude

SOURCE_NAME = "kernel.cu"


class Prepared(NamedTuple):
    """What to give the target's compiler. Together they determine the code."""

    source: str
    options: tuple[str, ...]


def prepare(source: str, options: Sequence[str], target: Target, expressions: Sequence[str] = ()) -> Prepared:
    """Translate a source and its options. `expressions` are what will be compiled after it, such as `scale<float4>`.

    An unknown option raises ValueError. What is wrong in the source is left for the compiler to report, at its line.
    """
    chosen = read(options)
    try:
        return _prepare(source, chosen, target, expressions, toolkit=False)
    except NeedsToolkit:
        return _prepare(source, chosen, target, expressions, toolkit=True)


def _prepare(source: str, options: Options, target: Target, expressions: Sequence[str], toolkit: bool) -> Prepared:
    expansion = Expansion(options.folders, nvidia=target.dialect == "cuda", toolkit=toolkit)
    text = expansion.expand_options(options.macros, options.headers) + expansion.expand(source, SOURCE_NAME)
    expansion.mentions.note(tokenize("\n".join(expressions)))
    native = has_native_warps(expansion.mentions, options.warp)
    text = prelude(target, expansion.mentions, native=native, toolkit=toolkit) + text
    if target.dialect == "hip":
        text += "#pragma clang force_cuda_host_device end\n"
    folders = [f"--include-path={folder}" for folder in options.folders if toolkit]
    return Prepared(text, (*for_target(options, target), *folders))
