# distutils: extra_compile_args = -O2 -Wno-psabi
"""The compiled routines, and the means for kernels to find them."""

import os

from posix.dlfcn cimport RTLD_GLOBAL, RTLD_NOW, dlerror, dlopen


cdef extern from "rocarray/_core/block_math/dispatch.h" namespace "block_math":
    cdef cppclass Routines:
        pass

    cdef cppclass InstructionSet:
        const char* name
        const Routines* routines
        bint usable

    const InstructionSet* INSTRUCTION_SETS
    const int INSTRUCTION_SET_COUNT
    const Routines* chosen


def load():
    """Put the routines in the process's global scope, where kernels that are loaded afterwards look for them."""
    path = os.fsencode(__file__)
    if dlopen(path, RTLD_NOW | RTLD_GLOBAL) == NULL:
        raise OSError(f"the math routines of the cpu device could not be loaded: {os.fsdecode(dlerror())}")


def instruction_sets():
    """The names of the instruction sets that this processor can run. The first is in use unless `select` was called."""
    return [INSTRUCTION_SETS[i].name.decode() for i in range(INSTRUCTION_SET_COUNT) if INSTRUCTION_SETS[i].usable]


def select(name):
    """Use this instruction set from now on, so that one machine can test them all. No kernel may be running."""
    global chosen
    for i in range(INSTRUCTION_SET_COUNT):
        if INSTRUCTION_SETS[i].usable and INSTRUCTION_SETS[i].name.decode() == name:
            chosen = INSTRUCTION_SETS[i].routines
            return
    raise ValueError(f"this processor has no instruction set {name!r}; it has {', '.join(instruction_sets())}")
