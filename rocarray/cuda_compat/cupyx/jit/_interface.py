"""The decorator, and CuPy's ways to launch what it returns."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from rocarray._core.caller import warn
from rocarray._core.runtime.stream import Stream
from rocarray._core.user_kernels.python.launches import Launchable
from rocarray._core.user_kernels.python.writer import Rules


class _JitRawKernel(Launchable):
    """Launch it as ``f(grid, block, args, shared_mem=0, stream=None)`` or as ``f[grid, block](*args)``."""

    def __init__(self, func: Callable[..., Any], mode: str, device: bool) -> None:
        super().__init__(func, Rules(in_kernel=True, like_cupy=True, c_promotion=mode == "cuda"))
        self._is_device_function = device
        functools.update_wrapper(self, func, updated=())

    def __call__(
        self, grid: Any, block: Any, args: Sequence[Any], shared_mem: int = 0, stream: Stream | None = None
    ) -> None:
        if self._is_device_function:
            raise TypeError(f"{self._function.__name__} has device=True, so only a kernel can call it")
        if not isinstance(args, tuple | list):
            raise TypeError(f"args must be a tuple, such as `(x,)`, not {type(args).__name__}")
        self._launch(grid, block, shared_mem, stream, *args)

    def __getitem__(self, grid_and_block: tuple[Any, Any]) -> Callable[..., None]:
        grid, block = grid_and_block
        return lambda *args, **options: self(grid, block, args, **options)

    @property
    def cached_codes(self) -> dict[Hashable, str]:
        """The C++ for each combination of argument types so far."""
        return {types: entry[0].code for types, entry in self._translations.entries.items()}

    @property
    def cached_code(self) -> str:
        """The C++ for the first argument types."""
        codes = list(self.cached_codes.values())
        if not codes:
            raise RuntimeError("there is no code until the kernel has been launched")
        if len(codes) > 1:
            warn("the kernel has code for several argument types, and this is the first: see cached_codes", UserWarning)
        return codes[0]


def rawkernel(*, mode: str = "cuda", device: bool = False) -> Callable[[Callable[..., Any]], _JitRawKernel]:
    """Return a decorator that makes a kernel of a Python function, or with `device` a function for kernels to call.

    Two sized numbers are promoted as in C under the mode "cuda", and as in NumPy under "numpy".
    """
    if mode not in ("cuda", "numpy"):
        raise ValueError(f"mode must be 'cuda' or 'numpy', not {mode!r}")
    return functools.partial(_JitRawKernel, mode=mode, device=device)
