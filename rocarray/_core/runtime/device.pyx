"""A device, and the calling thread's current one."""

cimport cython
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF
from fastrlock.rlock cimport create_fastrlock
from libc.stdint cimport SIZE_MAX

from rocarray._core.runtime.pool cimport new_pool

import operator
import os
import threading

from rocarray._core import preferences
from rocarray._core.drivers import host_machine, registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.runtime import settings


cdef extern from *:
    """
    static thread_local PyObject* this_thread = nullptr;

    static void set_constructor(PyTypeObject* type, newfunc constructor) {
        type->tp_new = constructor;
        type->tp_vectorcall = nullptr;  // a call would take this shortcut past tp_new
    }
    """
    PyObject* this_thread  # a ThreadState, borrowed from `per_thread`, which is many times slower to read
    ctypedef object (*Constructor "newfunc")(PyTypeObject*, PyObject*, PyObject*)
    void set_constructor(PyTypeObject* type, Constructor constructor)

cdef enum:
    GPU_ALIGNMENT = 256
    HOST_ALIGNMENT = 64

# Other programs need the host's memory too, so only this much that no array uses is kept for later.
cdef size_t host_cache_limit = 1 << 30
cdef size_t HOST_CACHE_SHARE = 16
cdef size_t pinned_cache_limit = 1 << 30

cdef dict devices = {}  # by full name
cdef Device default_device = None
cdef object per_thread = threading.local()


@cython.final
@cython.no_gc
@cython.total_ordering
cdef class Device:
    """A place where arrays live: ``Device("rocm:1")``, ``Device.rocm(1)``, ``Device("cuda")`` or ``Device("cpu")``.

    There is one object for each device, and it compares equal to its full name. Naming a device that is
    not there raises ``rocm.DeviceError``. On a machine whose only GPUs are AMD's, the name "cuda" means those.
    """

    @staticmethod
    def rocm(index=0):
        """The AMD GPU with this index."""
        return find_device("rocm", operator.index(index))

    @staticmethod
    def cuda(index=0):
        """The NVIDIA GPU with this index."""
        return find_device("cuda", operator.index(index))

    @staticmethod
    def cpu():
        """The host's processors."""
        return find_device("cpu", 0)

    def __str__(self):
        return self.name

    def __repr__(self):
        return f"Device({self.name!r})"

    def __eq__(self, other):
        if isinstance(other, Device):
            return self is other
        return self.name == other if isinstance(other, str) else NotImplemented

    def __lt__(self, other):
        return (self.kind, self.index) < (other.kind, other.index) if type(other) is Device else NotImplemented

    def __hash__(self):
        return hash(self.name)

    def __int__(self):
        return self.index

    def __reduce__(self):
        return Device, (self.name,)

    cdef void* take_event(self, bint timing) except NULL:
        if self.spare_events[timing].empty():
            return self.driver.create_event(self.index, timing)
        cdef void* event = self.spare_events[timing].back()
        self.spare_events[timing].pop_back()
        return event

    cdef void return_event(self, void* event, bint timing) noexcept:
        # Events are reused and never destroyed, so no destructor needs the driver for them.
        self.spare_events[timing].push_back(event)


# `Device(name)` must return the one object for that device, and a Cython class cannot define `__new__`.
cdef Constructor allocate_device = <Constructor>(<PyTypeObject*>Device).tp_new


cdef object construct_device(PyTypeObject* cls, PyObject* arguments, PyObject* keywords):
    if len(<tuple>arguments) != 1 or (keywords != NULL and <dict>keywords):
        raise TypeError("Device() takes one name, such as 'rocm:0', 'cuda' or 'cpu'")
    return as_device((<tuple>arguments)[0])


set_constructor(<PyTypeObject*>Device, construct_device)
(<PyTypeObject*>Device).tp_name = b"rocarray.Device"  # pickles hold this name, so it must be the public one


cdef Device open_device(Driver driver, int index, str name):
    cdef tuple no_arguments = ()
    cdef Device device = allocate_device(<PyTypeObject*>Device, <PyObject*>no_arguments, NULL)
    properties = driver.properties(index)
    device.name = name
    device.kind = driver.kind
    device.index = index
    device.driver = driver
    device.is_host = driver.kind == "cpu"
    device.compute_units = properties.multi_processor_count
    device.queues = set()
    device.keeping = set()
    if device.is_host:
        limit = min(host_cache_limit, properties.total_memory // HOST_CACHE_SHARE)
        device.pool = new_pool(driver, index, False, HOST_ALIGNMENT, limit)
        device.pinned_pool = device.pool
    else:
        device.pool = new_pool(driver, index, False, GPU_ALIGNMENT, SIZE_MAX)
        device.pinned_pool = new_pool(driver, index, True, GPU_ALIGNMENT, pinned_cache_limit)
    configure(device)
    return device


def share_host_memory(size_t nbytes):
    """Size the caches of host memory, pinned too, for a process that may use only this much of it."""
    global host_cache_limit, pinned_cache_limit
    cdef Device device
    cdef size_t limit = nbytes // HOST_CACHE_SHARE
    host_cache_limit = min(host_cache_limit, limit)
    pinned_cache_limit = min(pinned_cache_limit, limit)
    for device in devices.values():
        device.pinned_pool.idle_limit = min(device.pinned_pool.idle_limit, limit)


cdef int configure(Device device) except -1:
    cdef bint cautious = preferences.get("compatibility_mode")
    if device.target is None or (cautious != device.target.cautious and not device.is_host):
        device.target = device.driver.target(device.index)._replace(cautious=cautious and not device.is_host)
        device.kernels = {}
    total = device.driver.properties(device.index).total_memory
    if not device.is_host:
        (<object>device.driver).launch_blocking = cautious or (<object>device.driver).asked_to_block
        device.pool.managed = preferences.get("managed_memory")
        if device.pool.managed:  # an APU reports only the part of main memory that is set aside for it
            total = max(total, host_machine.memory_info()[1])
    limit, split = preferences.get("memory_limit"), preferences.get("max_split_size_mb")
    device.capacity = total if limit is None else min(limit.of(total), total)
    device.pool.pressure = int(device.capacity * preferences.get("garbage_collection_threshold"))
    device.pool.blocks.split_limit = SIZE_MAX if split is None else int(min(split * (1 << 20), total + 1))
    return 0


def reconfigure():
    """Apply a change of the preferences to the devices that are open, and return those."""
    settings.refresh()
    opened = [device for device in devices.values() if not getattr((<Device>device).driver, "forked", False)]
    for device in opened:
        configure(device)
    return opened


cdef Device find_device(str kind, object index):
    cdef Device device
    name = "cpu" if kind == "cpu" and index == 0 else f"{kind}:{index}"
    if name in devices:
        return devices[name]
    count = registry.device_count(kind)
    if not 0 <= index < count:
        if count == 0:
            present = registry.explain_absence(kind)
        elif count == 1:
            present = f"the only {kind} device has index 0"
        else:
            present = f"the {kind} devices have indices 0 to {count - 1}"
        raise DeviceError(f"device '{name}' is not available: {present}")
    device = open_device(registry.get_driver(kind), index, name)
    if name not in devices:  # another thread may have opened it meanwhile
        device.slot = len(devices)
        devices[name] = device
        Py_INCREF(device)  # arrays that die as the interpreter exits still need its pool
    return devices[name]


cdef Device parse_device(str name, bint any_gpu):
    cdef Device current
    kind, colon, index = name.partition(":")
    if kind not in ("rocm", "cuda", "cpu") or (colon and not (index.isascii() and index.isdigit())):
        raise ValueError(f"{name!r} is not a device: use 'rocm', 'cuda' or 'cpu', or add an index as in 'rocm:1'")
    if kind == "cuda" and any_gpu and not registry.device_count("cuda") and registry.device_count("rocm"):
        kind = "rocm"  # as in `.cuda()`, so that code written for NVIDIA runs unchanged
    if colon:
        return find_device(kind, int(index))
    current = thread_state().device or default_device
    return current if current is not None and current.kind == kind else find_device(kind, 0)


cdef Device choose_default():
    name = preferences.get("device")
    if name is None:
        return find_device(registry.default_kind(), 0)
    try:
        return parse_device(name, False)
    except (ValueError, DeviceError) as error:
        raise type(error)(f"{preferences.origin('device')}: {error}") from None


@cython.final
@cython.no_gc
cdef class ThreadState:
    def __cinit__(self):
        self.streams = []

    def __dealloc__(self):
        global this_thread
        if this_thread == <PyObject*>self:  # a thread started from C can outlive its Python state
            this_thread = NULL


cdef ThreadState thread_state():
    global this_thread
    if this_thread == NULL:
        per_thread.state = state = ThreadState()
        this_thread = <PyObject*>state
    return <ThreadState>this_thread


cpdef Device current_device():
    """The device on which the calling thread makes new arrays."""
    global default_device
    cdef Device device = thread_state().device
    if device is not None:
        return device
    if default_device is None:
        default_device = choose_default()
    return default_device


def select_device(Device device):
    """Set the calling thread's device, or None for the default. Returns the previous choice."""
    cdef ThreadState state = thread_state()
    previous, state.device = state.device, device
    return previous


cpdef Device as_device(object name):
    """The device that a `device=` argument names."""
    if name is None:
        return current_device()
    if type(name) is Device:
        return <Device>name
    if not isinstance(name, str):
        raise TypeError(f"a device is a Device or a name such as 'rocm:0' or 'cpu', not {type(name).__name__}")
    device = devices.get(name)
    return parse_device(str(name), True) if device is None else device


cpdef Device as_device_or_index(object name):
    """As `as_device`, and an integer counts among the devices of the current kind."""
    if name is not None and not isinstance(name, bool) and hasattr(name, "__index__"):
        return find_device(current_device().kind, operator.index(name))
    return as_device(name)


def _enter_child():
    cdef Device device
    cdef list entered = thread_state().streams
    for device in devices.values():
        # The thread that held a lock does not exist in the child. A pool is consistent whenever the GIL is free.
        device.pool.lock = create_fastrlock()
        device.pinned_pool.lock = create_fastrlock()
        if not device.is_host:  # with no stream to defer work to, the call that uses a GPU is the one that fails
            device.default_stream = None
            if device.slot < len(entered):
                entered[device.slot] = []


os.register_at_fork(after_in_child=_enter_child)
