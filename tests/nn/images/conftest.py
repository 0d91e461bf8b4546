"""The two ways in which pooling and batch normalization run."""

import pytest

from rocarray._core.dnn.settings import OPERATIONS
from rocarray.backends import miopen


@pytest.fixture(params=[(), OPERATIONS], ids=["kernels", "library"])
def either_way(request):
    with miopen.flags(operations=request.param):
        yield
