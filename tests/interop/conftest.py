"""The setting under which other libraries are tested."""

import pytest


@pytest.fixture
def strict(monkeypatch):
    """Make implicit copies to the host raise."""
    monkeypatch.setenv("ROCARRAY_STRICT_TRANSFERS", "1")
