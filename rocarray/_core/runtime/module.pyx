"""Compiled code that has been loaded on a device."""

from rocarray._core.runtime.device cimport Device


cdef class Module:
    """The kernels of one compiled source. It is never unloaded, so their addresses stay good."""

    cdef Device device
    cdef void* handle

    def __cinit__(self, Device device not None, bytes code not None):
        self.device = device
        self.handle = device.driver.load_module(device.index, code)

    @property
    def address(self):
        """The driver's handle."""
        return <size_t>self.handle

    def function(self, str name not None):
        """The address or handle by which a kernel is launched."""
        return <size_t>self.device.driver.find_function(self.device.index, self.handle, name)


def toolchain(Device device not None):
    """The compiler for a device's kernels, and the target to give it."""
    return device.driver.compiler(), device.target
