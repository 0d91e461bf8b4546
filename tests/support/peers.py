"""The other libraries that tests compare with, or run under."""

import importlib
import importlib.metadata
import importlib.util

from support.rocm_packages import missing


def need(module):
    """Import a module. Without its package the test is skipped, or under CI fails."""
    package = module.partition(".")[0]
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:  # a folder of tests may have its name
        missing(f"{package} is not installed")
    return importlib.import_module(module)


def need_dask_entry_point():
    """Dask finds our array backend only where rocarray is installed, not in a checkout that is merely built."""
    if "rocarray" not in importlib.metadata.entry_points(group="dask.array.backends").names:
        missing("rocarray is not installed, so Dask cannot find its entry point")
