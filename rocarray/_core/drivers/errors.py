"""The exceptions that devices and their compilers raise."""


class DeviceError(RuntimeError):
    """A device, its driver or one of its libraries is missing, or has failed."""

    __module__ = "rocarray.rocm"


class CompileError(DeviceError):
    """A kernel did not compile. The message holds the compiler's own."""

    __module__ = "rocarray.rocm"


class MissingLibraryError(DeviceError):
    """No file of the library's name is installed, as opposed to one that is there and does not work."""


class UnsupportedGpuError(DeviceError):
    """A vendor's library is installed, but has no code for this GPU."""
