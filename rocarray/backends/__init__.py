"""Settings of the libraries beneath `rocarray.nn`."""

from rocarray.backends import miopen

__all__ = ["miopen"]
