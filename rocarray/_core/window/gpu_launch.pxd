"""Shapes a program into one of the GPU's loop skeletons, and launches it."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream
from rocarray._core.window.policy cimport Kernel
from rocarray._core.window.program cimport Program


cdef void choose_loops(Program program, Device device) noexcept
cdef int launch(Program program, Kernel kernel, Stream stream) except -1
