/* rocarray's interface for C and C++ extensions: a table of functions over opaque handles. See docs/extensions.md.
 *
 * Nothing is linked. A later release only appends to the table and to the enums, so an extension that is built with
 * this header keeps working with it.
 *
 * Call every function with the GIL held. One that fails sets a Python exception, and returns NULL or -1.
 */

#ifndef ROCARRAY_H
#define ROCARRAY_H

#include <Python.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ROCARRAY_API_VERSION 1

typedef struct RocarrayDevice RocarrayDevice; /* There is one for each device, and it lasts as long as the process. */
typedef struct RocarrayScope RocarrayScope;   /* A turn on a stream, with the memory that is lent for it. */

enum { ROCARRAY_KIND_CPU = 1, ROCARRAY_KIND_ROCM = 2, ROCARRAY_KIND_CUDA = 3 };
enum { ROCARRAY_READ = 1, ROCARRAY_READ_WRITE = 2 };
enum { ROCARRAY_HOST_TO_DEVICE = 1, ROCARRAY_DEVICE_TO_HOST = 2, ROCARRAY_DEVICE_TO_DEVICE = 3 };
enum {
    ROCARRAY_BOOL = 1,
    ROCARRAY_INT8 = 2,
    ROCARRAY_UINT8 = 3,
    ROCARRAY_INT16 = 4,
    ROCARRAY_UINT16 = 5,
    ROCARRAY_INT32 = 6,
    ROCARRAY_UINT32 = 7,
    ROCARRAY_INT64 = 8,
    ROCARRAY_UINT64 = 9,
    ROCARRAY_FLOAT16 = 10,
    ROCARRAY_BFLOAT16 = 11,
    ROCARRAY_FLOAT32 = 12,
    ROCARRAY_FLOAT64 = 13,
    ROCARRAY_COMPLEX64 = 14,
    ROCARRAY_COMPLEX128 = 15
};

typedef struct RocarrayAPI {
    int version; /* of the installed rocarray */

    /* Devices. As an argument, a NULL device is the calling thread's current one. */

    /* By a name such as "rocm:1" or "cpu". NULL gives the current device. */
    RocarrayDevice* (*find_device)(const char* name);
    int (*device_kind)(RocarrayDevice* device);
    int (*device_index)(RocarrayDevice* device);

    /* Arrays. Those that are returned are new references. */

    /* 1 for a rocarray.ndarray or an instance of a subclass, and 0 for anything else. It never fails. */
    int (*is_array)(PyObject* value);
    /* A C-contiguous array from the pool, whose elements are not set. */
    PyObject* (*empty)(int ndim, const int64_t* shape, int dtype, RocarrayDevice* device);
    /* asarray(value, dtype, order="C"): `value` itself if it is such an array, and otherwise a copy. */
    PyObject* (*as_contiguous)(PyObject* value, int dtype);
    RocarrayDevice* (*array_device)(PyObject* array);
    int (*array_dtype)(PyObject* array);
    int64_t (*array_size)(PyObject* array);
    /* Returns the number of axes. `shape` and `strides` (in bytes, of any sign) each take `capacity` values, or are
     * NULL. An array with more axes than they take is a ValueError. */
    int (*array_layout)(PyObject* array, int capacity, int64_t* shape, int64_t* strides);

    /* Work on a device. Begin a scope, borrow arrays, put work on the stream, and end the scope, in one thread. */

    /* A scope on the thread's current stream for the device. While a graph is being captured it is a RuntimeError. */
    RocarrayScope* (*begin)(RocarrayDevice* device);
    /* Gives the address of the array's first element. Work that is put on the scope's stream from now on comes after
     * every earlier operation on the array. The address is good until the scope ends, even if the array is dropped. */
    int (*borrow)(RocarrayScope* scope, PyObject* array, int access, void** data);
    /* Gives memory from the pool, aligned to at least 64 bytes, until the scope ends. */
    int (*scratch)(RocarrayScope* scope, size_t nbytes, void** data);
    /* Gives the stream as HIP or CUDA knows it, and makes its device the current one there. The default
     * stream is NULL. On the CPU the handle means nothing: do the work itself before the scope ends. */
    int (*stream)(RocarrayScope* scope, void** handle);
    /* Copies between ranges that do not overlap, in the stream's order. It is done with host memory when it returns. */
    int (*copy)(RocarrayScope* scope, void* to, const void* source, size_t nbytes, int direction);
    /* Waits until the work on the scope's stream is done. */
    int (*wait)(RocarrayScope* scope);
    /* Frees the scope without waiting: later operations, and the pool, come after its work. It never fails, keeps a
     * pending exception, and does nothing for NULL. */
    void (*end)(RocarrayScope* scope);
} RocarrayAPI;

/* Imports rocarray and returns its table, which lasts as long as the process. It opens no device. */
static inline const RocarrayAPI* rocarray_import(void) {
    const RocarrayAPI* api;
    PyObject* module = PyImport_ImportModule("rocarray._capi");
    if (!module) return NULL;
    Py_DecRef(module);
    api = (const RocarrayAPI*)PyCapsule_Import("rocarray._capi.table", 0);
    if (api && api->version < ROCARRAY_API_VERSION) {
        PyErr_Format(PyExc_ImportError,
                     "this extension needs version %d of rocarray's C interface, and the installed rocarray has "
                     "version %d: upgrade rocarray, or rebuild the extension",
                     ROCARRAY_API_VERSION, api->version);
        return NULL;
    }
    return api;
}

#ifdef __cplusplus
}
#endif

#endif
