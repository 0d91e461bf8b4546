"""Parameters of which only some are in the first tier."""

import pytest


def tiers(cases, first=None):
    """The cases, tuples or single values, as parameters. Only `first`, by default one, are not exhaustive."""
    first = cases[:1] if first is None else first
    assert all(case in cases for case in first)
    marks = {True: (), False: pytest.mark.exhaustive}
    return [pytest.param(*case if isinstance(case, tuple) else [case], marks=marks[case in first]) for case in cases]
