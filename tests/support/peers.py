"""The other libraries that tests compare with, or run under."""

import importlib
import os

import pytest


def need(module):
    """Import a module. Without it the test is skipped, or under CI fails."""
    return importlib.import_module(module) if os.environ.get("ROCARRAY_CI") else pytest.importorskip(module)
