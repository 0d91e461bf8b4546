"""Reaches the calls of a driver that only Cython can make."""

from rocarray._core.drivers.driver cimport Driver, LaunchShape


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
