"""Compiled code that has been loaded on a device."""

from rocarray._core.runtime.device cimport Device

from rocarray._core.runtime.memory import with_room


cdef class Module:
    """The kernels of one compiled source. It is never unloaded, so their addresses stay good."""

    cdef Device device
    cdef void* handle

    def __cinit__(self, Device device not None, bytes code not None):
        self.device = device
        self.handle = <void*><size_t>with_room(device, lambda: <size_t>device.driver.load_module(device.index, code))

    @property
    def address(self):
        """The driver's handle."""
        return <size_t>self.handle

    def function(self, str name not None):
        """The address or handle by which a kernel is launched."""
        cdef Device device = self.device  # a driver may put off loading the code until now
        return with_room(device, lambda: <size_t>device.driver.find_function(device.index, self.handle, name))


def toolchain(Device device not None):
    """The compiler for a device's kernels, and the target to give it."""
    return device.driver.compiler(), device.target
