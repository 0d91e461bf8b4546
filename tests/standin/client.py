"""Calls the stand-in directly, for tests that have to break rules which rocarray's driver keeps."""

import ctypes
import functools
import inspect
import os
import struct
from pathlib import Path

import numpy
from support import run_script

import standin
from rocarray._core.codegen.source import assemble
from rocarray._core.drivers.target import Target

TARGETS = (Target("hip", "gfx942:sramecc+:xnack-", 64), Target("hip", "gfx1100", 32))
NO_HEADER = ("--hiprtc-no-builtin-header", "-nogpuinc")
NON_BLOCKING = 1
GLOBAL, RELAXED = 0, 2


class Refused(Exception):
    """A status other than success."""


def on_its_own(release=7, **variables):
    """Run `test(hip, ...)` in a fresh process, so that its calls neither disturb the suite nor count as the suite's."""

    def decorate(test):
        @functools.wraps(test)
        def run(**parameters):
            script = f"""
                from standin import client, {Path(inspect.getfile(test)).stem} as tests
                tests.{test.__name__}.__wrapped__(client.Hip(), **{parameters!r})
            """
            run_script(script, env=standin.environment(release, STANDIN_CALL_LOG=None, **variables))

        run.__signature__ = inspect.Signature(list(inspect.signature(test).parameters.values())[1:])
        return run

    return decorate


def _load(stem):
    return ctypes.CDLL(str(next(Path(os.environ["ROCM_PATH"], "lib").glob(f"{stem}.so*"))))


def _word(value):
    return ctypes.c_void_p(value.ctypes.data if isinstance(value, numpy.ndarray) else value)


class Hip:
    """`hip.Name(...)` calls hipName. Integers, handles and NumPy arrays are all passed as machine words."""

    def __init__(self):
        self.runtime, self.rtc, self.blas = _load("libamdhip64"), _load("libhiprtc"), _load("librocblas")
        self.runtime.hipGetErrorName.restype = self.runtime.hipGetErrorString.restype = ctypes.c_char_p

    def __getattr__(self, name):
        def call(*arguments):
            if status := self.status(self.runtime["hip" + name], *arguments):
                words = self.runtime.hipGetErrorName(status), self.runtime.hipGetErrorString(status)
                raise Refused(b": ".join(words).decode())

        return call

    @staticmethod
    def status(function, *arguments):
        return function(*(_word(a) if isinstance(a, int | numpy.ndarray) else a for a in arguments))

    @staticmethod
    def new(function, *arguments):
        """Call a function that returns its result through its first parameter."""
        result = ctypes.c_void_p()
        function(ctypes.byref(result), *arguments)
        return result.value or 0

    def stream(self):
        return self.new(self.StreamCreateWithFlags, NON_BLOCKING)

    def event(self):
        return self.new(self.EventCreateWithFlags, 0)

    def allocate(self, nbytes):
        return self.new(self.Malloc, nbytes)

    def upload(self, values):
        pointer = self.allocate(values.nbytes)
        self.MemcpyHtoDAsync(pointer, values, values.nbytes, 0)
        self.StreamSynchronize(0)
        return pointer

    def read(self, pointer, count, stream=0, dtype="int32"):
        values = numpy.zeros(count, dtype)
        self.MemcpyDtoHAsync(values, pointer, values.nbytes, stream)
        self.StreamSynchronize(stream)
        return values.tolist()

    def end_capture(self, stream):
        graph = ctypes.c_void_p()
        self.StreamEndCapture(stream, ctypes.byref(graph))
        return self.new(self.GraphInstantiateWithFlags, graph, 0)

    def compile(self, source, target, options=NO_HEADER):
        program = ctypes.c_void_p(self.new(self.rtc.hiprtcCreateProgram, source.encode(), None, 0, None, None))
        words = [word.encode() for word in (f"--offload-arch={target.architecture}", *options)]
        failed = self.rtc.hiprtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
        what, size = "ProgramLog" if failed else "Code", ctypes.c_size_t()
        self.rtc[f"hiprtcGet{what}Size"](program, ctypes.byref(size))
        output = ctypes.create_string_buffer(size.value)
        self.rtc[f"hiprtcGet{what}"](program, output)
        if failed:
            raise Refused(output.raw.decode())
        return output.raw

    def kernel(self, body, device=0):
        """Select a device, and load `body` on it behind the real prelude, as a kernel of `i32* data`."""
        self.SetDevice(device)
        target = TARGETS[device]
        text = f"RA_KERNEL(256) planted(i32* data) {{ const u32 t = thread_index(); {body} }}"
        module = self.new(self.ModuleLoadData, self.compile(assemble(target, text), target))
        return self.new(self.ModuleGetFunction, module, b"planted")

    def launch(self, kernel, data, threads, blocks=1, stream=0, padding=0):
        arguments = ctypes.create_string_buffer(struct.pack("P", data) + bytes(padding))
        size = ctypes.c_size_t(struct.calcsize("P") + padding)
        extra = (ctypes.c_void_p * 5)(1, ctypes.addressof(arguments), 2, ctypes.addressof(size), 3)
        self.ModuleLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, None, extra)

    def run(self, kernel, count, threads, blocks=1):
        """Launch on the values 0, 1, 2..., and return what becomes of them."""
        data = self.upload(numpy.arange(count, dtype="int32"))
        self.launch(kernel, data, threads, blocks)
        return self.read(data, count)
