"""Shapes a program for the CPU, and launches it on the thread pool."""

from rocarray._core.runtime.stream cimport Stream
from rocarray._core.window.policy cimport Kernel
from rocarray._core.window.program cimport Program


cdef void choose_loops(Program program) noexcept
cdef int launch(Program program, Kernel kernel, Stream stream) except -1
