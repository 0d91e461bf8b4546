"""Stand between rocarray and a GPU's libraries, real or not, to make calls fail and to count what is not given back."""

import ctypes
import re
import sys
from collections import Counter

from rocarray._core.drivers import symbols
from rocarray._core.drivers.library import Library

# One prototype serves for all: integers and floats fill registers independently, and the caller removes the rest.
WORDS = 36
Function = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_uint64] * WORDS, *[ctypes.c_double] * 8)

# A library's statuses for an internal error and for a lack of memory, by the start of its functions' names.
STATUSES = {
    "hiprtc|nvrtc": (11, 1),
    "hip|cu[A-Z]": (999, 2),
    "rocblas|rocsolver|rocsparse": (6, 5),
    "rocfft": (1, 1),
    "miopen": (5, 4),
    "cublas": (14, 3),
    "cusolver|cusparse": (7, 2),
    "cufft": (5, 2),
    "cudnn": (4000, 4004),
}
WITHOUT_STATUS = re.compile(r"Error(String|Name)|GetLastError|StatusString|status_to_string|cudnnGetVersion|roctx|nccl")


def driver_call(member):
    """The names, in HIP and in CUDA, of a call that the two share."""
    return symbols.HIP_GPU[member], symbols.CUDA_GPU[member]


# By kind: the calls that make one, which argument receives it, and the calls that give it back.
RESOURCES = {
    "memory": ((*driver_call("allocate"), *symbols.ALLOCATE_MANAGED.values()), 0, driver_call("free")),
    "pinned memory": (driver_call("allocate_pinned"), 0, driver_call("free_pinned")),
    "streams": (driver_call("create_stream"), 0, driver_call("destroy_stream")),
    "events": (driver_call("create_event"), 0, driver_call("destroy_event")),
    "modules": (driver_call("load_module"), 0, ()),
    "graphs": (driver_call("end_capture"), 1, driver_call("destroy_graph")),
    "executable graphs": (driver_call("instantiate_graph"), 0, driver_call("destroy_executable")),
}
# What the compilers and the math libraries make is only counted: a kind is a call's name without its verb.
MAKING, RELEASING = re.compile("_?create|Create"), re.compile("_?destroy|Destroy")
CAPTURE_ENDS = driver_call("end_capture")


class Interposer:
    """Every function that rocarray binds from now on passes through this. `should_fail(name)` picks the failures.

    A call that gives something back, or ends a capture, takes effect before it fails: it cannot safely be repeated.
    """

    def __init__(self, out_of_memory=False):
        self.out_of_memory = out_of_memory
        self.should_fail = lambda name: False
        self.live = {kind: set() for kind in RESOURCES}
        self.objects = Counter()
        self.misuses = []
        self._real, self._wrappers = {}, {}
        address = Library.address
        Library.address = lambda library, name: self._wrap(name, address(library, name))

    def held(self):
        """How many there are of each kind."""
        counted = {kind: count for kind, count in self.objects.items() if count}
        return {kind: len(handles) for kind, handles in self.live.items()} | counted

    def _wrap(self, name, address):
        if address is None or WITHOUT_STATUS.search(name):
            return address
        if address not in self._wrappers:
            self._real[name] = Function(address)
            self._wrappers[address] = Function(lambda *arguments: self._call(name, arguments))
        return ctypes.cast(self._wrappers[address], ctypes.c_void_p).value

    def _call(self, name, arguments):
        if not self.should_fail(name):
            return self._perform(name, arguments)
        if name in CAPTURE_ENDS:
            if self._real[name](*arguments) == 0:
                destroy = self._real[driver_call("destroy_graph")[CAPTURE_ENDS.index(name)]]
                destroy(_stored_at(arguments[1]), *arguments[1:])
        elif RELEASING.search(name) or any(name in releases for _, _, releases in RESOURCES.values()):
            self._perform(name, arguments)
        return next(pair for start, pair in STATUSES.items() if re.match(start, name))[self.out_of_memory]

    def _perform(self, name, arguments):
        status = self._real[name](*arguments)
        succeeded = status % 2**32 == 0
        for kind, (makes, position, releases) in RESOURCES.items():
            if name in makes:
                self.live[kind] |= {_stored_at(arguments[position])} if succeeded else set()
                return status
            if name in releases:
                if arguments[0] not in self.live[kind] or not succeeded:
                    self.misuses.append(name)
                self.live[kind].discard(arguments[0])
                return status
        for verb, change in ((MAKING, 1), (RELEASING, -1)):
            if succeeded and verb.search(name):
                self.objects["cusparse objects" if "cusparse" in name else verb.sub("", name)] += change
        return status


def _stored_at(address):
    return ctypes.c_uint64.from_address(address).value


class EachCallOnce:
    """A `should_fail` for a workload that is repeated: in each round, the first call that has not yet failed does.

    A call is known by its name, the Python lines that lead to it, and how many such the round has had. So those that
    succeed only once in a process, such as the loading of a kernel, get their turn too. One of those may come after a
    failure that rocarray has overcome, so a function's very first call fails even if the round has had its failure.
    """

    def __init__(self, repeats):
        self._repeats = repeats  # for a name, how many of its calls from one place are worth failing
        self._done, self.names = set(), set()
        self.start_round()

    def start_round(self):
        self.failed, self._seen = None, Counter()

    def __call__(self, name):
        if (self.failed and name in self.names) or not self._repeats(name):
            return False
        frame, place = sys._getframe(), [name]
        while frame := frame.f_back:
            place.append((frame.f_code, frame.f_lineno))
        place = tuple(place)
        self._seen[place] += 1
        if self._seen[place] > self._repeats(name) or (place, self._seen[place]) in self._done:
            return False
        self._done.add((place, self._seen[place]))
        self.names.add(name)
        self.failed = name
        return True
