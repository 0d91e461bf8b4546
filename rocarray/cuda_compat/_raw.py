"""CuPy's RawModule, whose variables are pointers where ours are arrays."""

from typing import Any

import rocarray


class RawModule(rocarray.RawModule):
    """`rocarray.RawModule`, except for what `get_global` returns."""

    __module__ = "rocarray.cuda_compat"

    def get_global(self, name: str) -> Any:
        """Return a MemoryPointer to a ``__device__`` or ``__constant__`` variable on the current device."""
        return super().get_global(name).data
