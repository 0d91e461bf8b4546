"""A program that fails each library call of some workloads in turn, and prints what it found as JSON.

Its arguments are the failure ("error", "memory" or "none") and the names of the workloads.
"""

import gc
import itertools
import json
import re
import sys

import numpy
from faults import workloads
from faults.injection import EachCallOnce, Interposer

from rocarray import rocm
from rocarray._core.runtime import kernel_cache

EXPECTED = (rocm.DeviceError, MemoryError, BufferError)
COMPILING = re.compile("rtc|ModuleLoad|ModuleGetFunction")  # each of these failures costs a compile
INCESSANT = re.compile("Query$|hipGetDevice$|cuCtxGetCurrent|cuDeviceGet")
STARTING = re.compile("Init$|DeviceCount|DeviceGetCount")  # these are not tried again
MOST_REPEATS = 6


class Sweep:
    def __init__(self, failure):
        self.failure, self.library = failure, Interposer(out_of_memory=failure == "memory")
        self.failed, self.raised, self.ignored = set(), set(), []
        sys.unraisablehook = lambda unraisable: self.ignored.append(unraisable.exc_type)

    def repeats(self, workload, name):
        if self.failure == "none" or STARTING.search(name):
            return 0
        if COMPILING.search(name):
            return int(workload in workloads.COMPILING)
        return 1 if INCESSANT.search(name) else MOST_REPEATS

    def attempt(self, calls, action):
        """Run `action` with the next failure. Returns the name of the call that failed, or None if none was left."""
        calls.start_round()
        self.library.should_fail = calls
        try:
            action()
        except EXPECTED as error:
            if not calls.failed:
                raise
            self.raised.add(str(error))
        finally:
            self.library.should_fail = lambda name: False
        assert all(calls.failed and issubclass(error, EXPECTED) for error in self.ignored), self.ignored
        self.ignored.clear()
        self.failed |= calls.names
        return calls.failed

    def start(self):
        calls = EachCallOnce(lambda name: self.repeats(None, name))
        while self.attempt(calls, lambda: setattr(self, "old", workloads.existing())):
            pass

    def round(self, workload, calls):
        promised = []

        def run():
            promised.extend(workload(self.old))
            for array, values in promised:
                check(array, values)
            array = None
            promised.clear()
            release()

        try:
            failed = self.attempt(calls, run)
            for array, values in promised:
                try:
                    check(array, values)
                except EXPECTED as error:
                    assert "was dropped" in str(getattr(error, "__notes__", "")), error
            for name, values in workloads.EXISTING.items():
                assert numpy.array_equal(getattr(self.old, name).get(), values), name
            check(self.old.x * 2, 2 * workloads.VALUES)
        except Exception as error:
            error.add_note(f"In {workload.__name__}, after a failure of {calls.failed}.")
            raise
        return failed

    def held(self):
        """Count what the process holds, but for the events and the built-in kernels that wait to be used again."""
        release()
        spare = []
        for index, timing in itertools.product(range(gpu_count()), (False, True)):
            made = len(self.library.live["events"])
            while len(self.library.live["events"]) == made:
                spare.append(rocm.Event(enable_timing=timing))
                spare[-1].record(rocm.current_stream(index))
        held = self.library.held()
        held["events"] -= len(spare)
        held["modules"] -= len(kernel_cache._loaded)
        return held | {"bytes": rocm.memory_stats()["allocated_bytes"]}

    def run(self, workload):
        calls = EachCallOnce(lambda name: self.repeats(workload, name))
        while self.round(workload, calls):
            release()
        assert not self.library.misuses, self.library.misuses
        return self.held()


def check(array, values):
    numpy.testing.assert_allclose(array.get(), values, rtol=1e-12, atol=1e-12)


def gpu_count():
    return min(rocm.device_count(), 2)


def release():
    gc.collect()
    for index in range(gpu_count()):
        rocm.synchronize(index)
        rocm.empty_cache(index)


if __name__ == "__main__":
    sweep = Sweep(sys.argv[1])
    sweep.start()
    held = {}
    for name in sys.argv[2:]:
        gc.freeze()  # which makes each collection quick
        held[name] = sweep.run(getattr(workloads, name))
    print(json.dumps({"held": held, "failed": sorted(sweep.failed), "raised": sorted(sweep.raised)}))
