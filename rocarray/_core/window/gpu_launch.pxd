"""Shapes a program into one of the GPU's loop skeletons, and launches it."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream
from rocarray._core.window.policy cimport Kernel
from rocarray._core.window.program cimport Program


cdef void choose_loops(Program program, Device device) noexcept
# Raises only if nothing has run. A launch cannot be undone, so a later one's error is returned, with whether it spoils
# only the reductions.
cdef tuple launch(Program program, Kernel kernel, Stream stream)
