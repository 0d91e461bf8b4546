"""The earlier name of `profiler.benchmark`."""

from rocarray.cuda_compat.cupyx.profiler import benchmark as repeat

__all__ = ["repeat"]
