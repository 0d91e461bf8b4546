"""Training on several GPUs: in one process, or with a process for each."""

from rocarray._core.publishing import publish as _publish
from rocarray.parallel._data_parallel import DataParallel
from rocarray.parallel._distributed import DistributedDataParallel

__all__ = ["DataParallel", "DistributedDataParallel"]


_publish(globals())
