"""The other libraries that tests compare with, or run under."""

import importlib
import importlib.util

from support.rocm_packages import missing


def need(module):
    """Import a module. Without its package the test is skipped, or under CI fails."""
    package = module.partition(".")[0]
    if importlib.util.find_spec(package) is None:
        missing(f"{package} is not installed")
    return importlib.import_module(module)
