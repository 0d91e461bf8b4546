"""What each kind of device does for users' kernels: their variables, attributes, parameters and launches."""

from libc.math cimport INFINITY
from libc.stdint cimport UINT32_MAX

from rocarray._core.drivers cimport function_api
from rocarray._core.drivers.api cimport INVALID_VALUE, NOT_FOUND, SUCCESS
from rocarray._core.drivers.binding cimport bind
from rocarray._core.drivers.function_api cimport CudaParametersApi, CudaSettingsApi, FunctionApi
from rocarray._core.drivers.gpu cimport GpuDriver

from rocarray._core.drivers import code_objects, registry, symbols
from rocarray._core.drivers.errors import DeviceError


cdef extern from "rocarray/_core/drivers/host_variables.h" namespace "rocarray":
    void* find_variable(void* module, const char* name, size_t* nbytes)

ATTRIBUTES = {
    "max_threads_per_block": function_api.MAX_THREADS_PER_BLOCK,
    "shared_size_bytes": function_api.SHARED_SIZE_BYTES,
    "const_size_bytes": function_api.CONST_SIZE_BYTES,
    "local_size_bytes": function_api.LOCAL_SIZE_BYTES,
    "num_regs": function_api.NUM_REGS,
    "ptx_version": function_api.PTX_VERSION,
    "binary_version": function_api.BINARY_VERSION,
    "cache_mode_ca": function_api.CACHE_MODE_CA,
    "max_dynamic_shared_size_bytes": function_api.MAX_DYNAMIC_SHARED_SIZE_BYTES,
    "preferred_shared_memory_carveout": function_api.PREFERRED_SHARED_MEMORY_CARVEOUT,
}


cdef class Functions:
    """The base of the GPUs' classes, and itself the CPU's."""

    def __init__(self, Driver driver not None, int device):
        self.driver = driver
        self.device = device
        self.shared_limit = 256 << 10  # no less than any GPU has
        self.deepest_block = 1024
        self.most_threads = 2.0 ** 62

    def find_global(self, size_t module, str name not None):
        """The address and size of a module's variable, or None."""
        cdef size_t nbytes = 0
        cdef void* pointer = find_variable(<void*>module, name.encode(), &nbytes)
        return None if pointer == NULL else (<size_t>pointer, nbytes)

    def attribute(self, size_t function, str name not None):
        """One of ATTRIBUTES, or -1 if it means nothing on this device."""
        if name == "max_threads_per_block":
            return self.driver.properties(self.device).max_threads_per_block
        return self.shared_limit if name == "max_dynamic_shared_size_bytes" else -1

    def set_attribute(self, size_t function, str name not None, int value):
        """Tell the device of a setting, if it has any use for it."""

    def parameter_sizes(self, size_t function, bytes code not None, str name not None):
        """The size of each of a kernel's parameters, for code whose source is not at hand."""
        raise NotImplementedError

    def check_code(self, bytes code not None):
        """Raise ValueError unless this is the kind of precompiled code that the device loads."""
        raise ValueError("it would have to be loaded on a GPU, and the device is the CPU: give the source, as `code=`")

    cdef int launch(
        self, void* function, const LaunchShape* shape, void** parameters, void* stream, bint together
    ) except -1:
        raise NotImplementedError


cdef class GpuFunctions(Functions):
    cdef GpuDriver gpu
    cdef FunctionApi api

    def __init__(self, GpuDriver driver not None, int device, dict table):
        Functions.__init__(self, driver, device)
        self.gpu = driver
        self.shared_limit = driver.shared_memory_limit(device)
        self.load(&self.api, sizeof(self.api), table, "a newer release")

    cdef int load(self, void* functions, size_t nbytes, dict table, str release) except -1:
        for symbol in table.values():
            if self.gpu.library.address(symbol) is None:
                raise DeviceError(f"{self.gpu.library.path} lacks {symbol}: this kernel needs {release}")
        return bind(functions, nbytes, self.gpu.library, table.values())

    def find_global(self, size_t module, str name not None):
        cdef void* pointer = NULL
        cdef size_t nbytes = 0
        self.gpu.select(self.device)
        cdef int status = self.api.find_global(&pointer, &nbytes, <void*>module, name.encode())
        if status in (NOT_FOUND, INVALID_VALUE):  # CUDA gives the second for a kernel's name
            self.gpu.forget_error()
            return None
        self.gpu.check(status, "finding a variable")
        return <size_t>pointer, nbytes

    def attribute(self, size_t function, str name not None):
        cdef int value = -1
        self.gpu.select(self.device)
        self.gpu.check(self.api.attribute(&value, ATTRIBUTES[name], <void*>function), "reading a kernel's attribute")
        return value

    cdef int launch(
        self, void* function, const LaunchShape* shape, void** parameters, void* stream, bint together
    ) except -1:
        cdef const unsigned int* grid = &shape.grid[0]
        cdef const unsigned int* block = &shape.block[0]
        cdef int status
        self.gpu.select(self.device)
        with nogil:  # it blocks when the queue is full
            if together:
                status = self.api.launch_together(
                    function, grid[0], grid[1], grid[2], block[0], block[1], block[2], shape.shared_bytes, stream,
                    parameters
                )
            else:
                status = self.gpu.api.launch(
                    function, grid[0], grid[1], grid[2], block[0], block[1], block[2], shape.shared_bytes, stream,
                    parameters, NULL
                )
        if status != SUCCESS:
            self.gpu.check(status, "launching a kernel")
        if self.gpu.launch_blocking and <size_t>stream not in self.gpu.capturing:
            self.gpu.synchronize_stream(self.device, stream)
        return 0


cdef class HipFunctions(GpuFunctions):
    """A kernel may use all of the shared memory without asking, so there is nothing to set."""

    def __init__(self, GpuDriver driver not None, int device):
        GpuFunctions.__init__(self, driver, device, symbols.HIP_FUNCTIONS)
        self.most_threads = UINT32_MAX  # HIP would silently run only a part of a larger launch

    def parameter_sizes(self, size_t function, bytes code not None, str name not None):
        return code_objects.amd_parameter_sizes(code, name, self.driver.target(self.device).architecture)

    def check_code(self, bytes code not None):
        code_objects.check(code, "amd")


cdef class CudaFunctions(GpuFunctions):
    cdef CudaSettingsApi settings

    def __init__(self, GpuDriver driver not None, int device):
        GpuFunctions.__init__(self, driver, device, symbols.CUDA_FUNCTIONS)
        self.load(&self.settings, sizeof(self.settings), symbols.CUDA_SETTINGS, "a newer driver")
        self.deepest_block = 64
        self.most_threads = INFINITY

    def set_attribute(self, size_t function, str name not None, int value):
        self.gpu.select(self.device)
        self.gpu.check(self.settings.set_attribute(<void*>function, ATTRIBUTES[name], value), f"setting {name}")

    def parameter_sizes(self, size_t function, bytes code not None, str name not None):
        cdef CudaParametersApi query
        cdef size_t offset, nbytes
        cdef list sizes = []
        self.load(&query, sizeof(query), symbols.CUDA_PARAMETERS, "a driver for CUDA 12.4 or newer")
        self.gpu.select(self.device)
        while True:
            status = query.parameter(<void*>function, len(sizes), &offset, &nbytes)
            if status == function_api.INVALID_VALUE:  # past the last one
                return sizes
            self.gpu.check(status, "reading a kernel's parameters")
            sizes.append(nbytes)

    def check_code(self, bytes code not None):
        code_objects.check(code, "nvidia")


def functions_of(str kind, int device):
    """The Functions of a device."""
    return {"cpu": Functions, "rocm": HipFunctions, "cuda": CudaFunctions}[kind](registry.get_driver(kind), device)
