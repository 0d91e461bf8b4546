"""Reaches the calls of a driver that only Cython can make."""

from rocarray._core.drivers.driver cimport DEVICE_TO_DEVICE, DEVICE_TO_HOST, HOST_TO_DEVICE, Driver, LaunchShape


def load(Driver driver, bytes code, str name):
    return <size_t>driver.find_function(0, driver.load_module(0, code), name)


def launch(Driver driver, size_t function, grid, block=(1, 1, 1), bytes arguments=b""):
    cdef LaunchShape shape
    shape.grid, shape.block, shape.shared_bytes = grid, block, 0
    driver.launch(0, <void*>function, &shape, <const char*>arguments, len(arguments), NULL)


def allocate(Driver driver, size_t nbytes):
    return <size_t>driver.allocate(0, nbytes)


def free(Driver driver, size_t pointer, size_t nbytes):
    driver.free(0, <void*>pointer, nbytes)


def is_idle(Driver driver):
    return bool(driver.stream_done(0, NULL))


def round_trip(Driver driver, bytes data):
    """Copy to the device, within it and back on a new stream, and wait by an event."""
    cdef size_t nbytes = len(data)
    cdef bytearray result = bytearray(nbytes)
    cdef char* memory = <char*>driver.allocate(0, 2 * nbytes)
    cdef void* stream = driver.create_stream(0)
    cdef void* event = driver.create_event(0, False)
    driver.copy(0, memory, <const char*>data, nbytes, HOST_TO_DEVICE, stream)
    driver.copy(0, memory + nbytes, memory, nbytes, DEVICE_TO_DEVICE, stream)
    driver.copy(0, <char*>result, memory + nbytes, nbytes, DEVICE_TO_HOST, stream)
    driver.record_event(0, event, stream)
    driver.synchronize_event(0, event)
    driver.destroy_event(0, event)
    driver.destroy_stream(0, stream)
    driver.free(0, memory, 2 * nbytes)
    return bytes(result)
