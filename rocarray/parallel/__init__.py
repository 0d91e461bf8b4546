"""Training on several GPUs: in one process, or with a process for each."""

from rocarray import nn as _nn  # noqa: F401 - before its modules, or threads can deadlock
from rocarray._core.publishing import publish as _publish
from rocarray.parallel._data_parallel import DataParallel
from rocarray.parallel._distributed import DistributedDataParallel

__all__ = ["DataParallel", "DistributedDataParallel"]


_publish(globals())
