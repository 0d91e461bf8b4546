"""AMD GPUs, through HIP."""

from rocarray._core.drivers.api cimport HIP_LAUNCH_END, SUCCESS, HipApi, HipPropertiesApi
from rocarray._core.drivers.binding cimport bind
from rocarray._core.drivers.gpu cimport GpuDriver
from rocarray._core.drivers.peer_api cimport PEER_ALREADY_ENABLED, HipPeerApi

import struct

from rocarray._core.drivers import discovery, symbols
from rocarray._core.drivers.library import load_library
from rocarray._core.drivers.properties import DeviceProperties
from rocarray._core.drivers.rtc import Hiprtc
from rocarray._core.drivers.target import Target


def _properties_layout(library):
    """From ROCm 6 on, the function's plain name is kept for the old layout."""
    layouts = (symbols.HIP_PROPERTIES, symbols.HIP_5_PROPERTIES)
    return next((layout for layout in layouts if library.address(layout.symbol)), None)


cdef class HipDriver(GpuDriver):
    """The HIP runtime of ROCm 5 or newer. It applies the visible-devices variables itself."""

    cdef HipApi hip
    cdef HipPropertiesApi query
    cdef HipPeerApi peers
    cdef object layout

    def __init__(self):
        cdef int number = 0
        self.kind = "rocm"
        self.launch_end = HIP_LAUNCH_END
        self.library = load_library(
            "ROCm's HIP runtime",
            discovery.rocm_candidates(discovery.HIP),
            [*symbols.HIP_GPU.values(), *symbols.HIP.values(), *symbols.HIP_PEERS.values()],
            discovery.rocm_remedy(discovery.HIP, "ROCm (the package rocm-hip-runtime, or Debian's libamdhip64-dev)"),
            objection=lambda library: None if _properties_layout(library) else "lacks hipGetDeviceProperties",
        )
        self.layout = _properties_layout(self.library)
        bind(&self.api, sizeof(self.api), self.library, symbols.HIP_GPU.values())
        bind(&self.hip, sizeof(self.hip), self.library, symbols.HIP.values())
        bind(&self.peers, sizeof(self.peers), self.library, symbols.HIP_PEERS.values())
        bind(&self.query, sizeof(self.query), self.library, [self.layout.symbol])
        self.start("HIP", "HIP_LAUNCH_BLOCKING")
        self.version = "unknown"
        if self.api.version(&number) == SUCCESS:
            self.version = f"{number // 10_000_000}.{number // 100_000 % 100}.{number % 100_000}"
        self.forget_error()

    def load_companion(self, name, stem, functions, packages):
        """Load another library of ROCm. One that brings a second HIP with it would not know our streams."""
        def objection(library):
            if library.address("hipInit") not in (None, self.library.address("hipInit")):
                return f"belongs to another ROCm than {self.library.path}"

        candidates = discovery.rocm_candidates(stem, beside=self.library.path)
        return load_library(name, candidates, functions, discovery.rocm_remedy(stem, packages), objection=objection)

    cdef int make_current(self, int device) except -1:
        cdef int current  # other libraries change it too, and asking costs less than setting
        if self.hip.get_device(&current) == SUCCESS and current == device:
            return 0
        return self.check(self.hip.set_device(device), "selecting a device")

    def enable_peer(self, int device, int peer):
        """Let a device reach another's memory, if the machine allows it. Returns whether it does."""
        cdef int possible, status
        self.select(device)
        self.check(self.peers.can_reach(&possible, device, peer), "asking for peer access")
        if possible:
            with nogil:
                status = self.peers.enable(peer, 0)
            self.check(SUCCESS if status == PEER_ALREADY_ENABLED else status, "enabling peer access")
            self.forget_error()
        return possible != 0

    def copy_to_peer(self, int device, int peer, size_t to, size_t source, size_t nbytes, size_t stream):
        """Copy from a device to an enabled peer, on a stream of the first."""
        cdef int status
        self.select(device)
        with nogil:
            status = self.peers.copy(<void*>to, peer, <void*>source, device, nbytes, <void*>stream)
        self.check(status, "copying to another device")

    cdef str describe(self, int status):
        return f"{self.hip.error_string(status).decode()} ({self.hip.error_name(status).decode()})"

    cdef void forget_error(self) noexcept:
        # HIP remembers the error, and the next library to ask would take it for its own.
        self.hip.take_last_error()

    cdef object new_compiler(self):
        return Hiprtc(beside=self.library.path)

    cdef dict read_properties(self, int device):
        cdef bytearray record = bytearray(self.layout.size)
        self.require(device)
        self.check(self.query.properties(<char*>record, device), "reading a device's properties")
        fields = {}
        for name, (offset, code) in self.layout.fields.items():
            (value,) = struct.unpack_from(code, record, offset)
            fields[name] = value.partition(b"\0")[0].decode(errors="replace") if isinstance(value, bytes) else value
        return fields

    cpdef object properties(self, int device):
        fields = self.read_properties(device)
        return DeviceProperties(
            name=fields["name"],
            total_memory=fields["totalGlobalMem"],
            multi_processor_count=fields["multiProcessorCount"],
            max_threads_per_block=fields["maxThreadsPerBlock"],
            warp_size=fields["warpSize"],
            gcn_arch=fields["gcnArchName"].partition(":")[0],
        )

    def shared_memory_limit(self, int device):
        """The most shared memory, static and dynamic, that a block can have."""
        return self.read_properties(device)["sharedMemPerBlock"]

    cpdef object target(self, int device):
        fields = self.read_properties(device)
        return Target("hip", fields["gcnArchName"], fields["warpSize"])
