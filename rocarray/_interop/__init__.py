"""Adapters for the libraries that must be told about an array type, since no protocol lets them ask it."""

from rocarray._interop.imports import load_after

# By the other library's module. Projects have modules of their own named `distributed`, so Dask's is known by a part.
_ADAPTERS = {
    "dask": "rocarray._interop.dask_values",
    "dask.array": "rocarray._interop.dask_chunks",
    "distributed.shuffle._core": "rocarray._interop.dask_shards",
    "distributed.worker": "rocarray._interop.dask_workers",
    "einops._backends": "rocarray._interop.einops_backend",
}


def install() -> None:
    """Load each adapter once its library is imported, which may be already or never."""
    load_after(_ADAPTERS)
