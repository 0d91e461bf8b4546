"""Read an AMD code object through comgr. It must run where real ROCm loads: see `rocm_packages`."""

import ctypes
import struct
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from typing import NamedTuple

EXECUTABLE = 8
SYMBOL_SIZE, SYMBOL_VALUE = 3, 5
LOADED_SEGMENT = 1
FIGURES = (
    b".private_segment_fixed_size",
    b".vgpr_count",
    b".sgpr_spill_count",
    b".group_segment_fixed_size",
    b".max_flat_workgroup_size",
)


class KernelCode(NamedTuple):
    scratch_bytes: int
    vector_registers: int
    spilled_scalars: int  # registers that are kept in the lanes of a vector register
    shared_bytes: int
    threads: int  # the most in a block
    instructions: tuple

    @property
    def mnemonics(self):
        return frozenset(line.split()[0] for line in self.instructions)

    def in_flight(self, kind):
        """The most "load" or "store" instructions that stand in a row, with no wait for global memory among them."""
        most = count = 0
        for line in self.instructions:
            count = 0 if "vmcnt" in line or "s_wait_loadcnt" in line else count + line.startswith(f"global_{kind}")
            most = max(most, count)
        return most


class Comgr:
    """AMD's code object manager. Its handles are 64-bit numbers. They are not released: the process is short-lived."""

    def __init__(self, path):
        self.library = ctypes.CDLL(str(path))

    def call(self, name, *arguments):
        status = self.library[f"amd_comgr_{name}"](*arguments)
        assert status == 0, f"amd_comgr_{name} returned {status}"

    def get(self, name, *arguments):
        """Call a function that returns a handle or a size through its last parameter."""
        result = c_uint64()
        self.call(name, *arguments, byref(result))
        return result

    def kernels(self, code):
        """A KernelCode for each kernel, by name."""
        data = self.get("create_data", EXECUTABLE)
        self.call("set_data", data, c_size_t(len(code)), code)
        notes = self.get("get_data_metadata", data)
        listed = self.get("metadata_lookup", notes, b"amdhsa.kernels")
        kernels = {}
        for index in range(self.get("get_metadata_list_size", listed).value):
            note = self.get("index_list_metadata", listed, c_size_t(index))
            name = self._text(note, b".name")
            symbol = self.get("symbol_lookup", data, name)
            address, size = (self.get("symbol_get_info", symbol, what).value for what in (SYMBOL_VALUE, SYMBOL_SIZE))
            instructions = self._instructions(self._text(notes, b"amdhsa.target"), _bytes_at(code, address, size))
            kernels[name.decode()] = KernelCode(*(int(self._text(note, key)) for key in FIGURES), instructions)
        return kernels

    def _text(self, node, key):
        value, size = self.get("metadata_lookup", node, key), c_size_t()
        self.call("get_metadata_string", value, byref(size), None)
        text = ctypes.create_string_buffer(size.value)
        self.call("get_metadata_string", value, byref(size), text)
        return text.value

    def _instructions(self, target, text):
        lines = []

        @ctypes.CFUNCTYPE(c_uint64, c_uint64, c_void_p, c_uint64, c_void_p)
        def read(address, to, size, _):
            part = text[address : address + size]
            ctypes.memmove(to, part, len(part))
            return len(part)

        take = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)(lambda line, _: lines.append(line.decode().strip()))
        ignore = ctypes.CFUNCTYPE(None, c_uint64, c_void_p)(lambda address, _: None)
        disassembler, address = self.get("create_disassembly_info", target, read, take, ignore), 0
        while address < len(text):
            address += self.get("disassemble_instruction", disassembler, c_uint64(address), None).value
        return tuple(lines)


def _bytes_at(elf, address, size):
    table, entry_size, entries = struct.unpack_from("<Q14xHH", elf, 32)
    for entry in range(table, table + entries * entry_size, entry_size):
        kind, offset, start, length = struct.unpack_from("<I4xQQ8xQ", elf, entry)
        if kind == LOADED_SEGMENT and start <= address < start + length:
            return elf[offset + address - start :][:size]
    raise LookupError(f"no segment holds address {address:#x}")
