/* An extension on rocarray's C interface. docs/extensions.md says how to build it.
 *
 * `rotate` needs only the pool and copies, and so runs on every device. `matvec` hands arrays and the stream to rocBLAS
 * if it is built with -DWITH_ROCBLAS, and is a plain loop on the CPU.
 */

#include <rocarray.h>
#ifdef WITH_ROCBLAS
#include <rocblas/rocblas.h>
#endif

static const RocarrayAPI* ra;

static int refuse(PyObject* type, const char* message) {
    PyErr_SetString(type, message);
    return -1;
}

static int rotate_bytes(RocarrayScope* scope, PyObject* array, size_t nbytes, size_t shift) {
    void *data, *spare;
    if (ra->borrow(scope, array, ROCARRAY_READ_WRITE, &data) || ra->scratch(scope, nbytes, &spare) ||
        ra->copy(scope, spare, data, nbytes, ROCARRAY_DEVICE_TO_DEVICE) ||
        ra->copy(scope, (char*)data + shift, spare, nbytes - shift, ROCARRAY_DEVICE_TO_DEVICE))
        return -1;
    return ra->copy(scope, data, (char*)spare + nbytes - shift, shift, ROCARRAY_DEVICE_TO_DEVICE);
}

static PyObject* rotate(PyObject* module, PyObject* arguments) {
    PyObject* array;
    long long places;
    int64_t length, stride;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OL", &array, &places)) return NULL;
    const int ndim = ra->array_layout(array, 1, &length, &stride);
    if (ndim < 0) return NULL;
    if (ndim != 1 || ra->array_dtype(array) != ROCARRAY_FLOAT64 || (length > 1 && stride != sizeof(double)))
        return PyErr_Format(PyExc_ValueError, "rotate: expected a contiguous vector of float64");
    const int64_t shift = length ? (places % length + length) % length : 0;

    RocarrayScope* scope = ra->begin(ra->array_device(array));
    const int failed = !scope || rotate_bytes(scope, array, length * sizeof(double), shift * sizeof(double));
    ra->end(scope); /* The copies may still be running. */
    return failed ? NULL : Py_NewRef(Py_None);
}

#ifdef WITH_ROCBLAS
static int multiply_on_amd(RocarrayScope* scope, const double* a, const double* x, double* y, int rows, int columns) {
    const double one = 1, zero = 0;
    void* stream;
    rocblas_handle blas; /* To save the wait below, keep one for each stream. */
    if (ra->stream(scope, &stream)) return -1;
    if (rocblas_create_handle(&blas)) return refuse(PyExc_RuntimeError, "matvec: rocBLAS did not start");
    const int failed =
        rocblas_set_stream(blas, (hipStream_t)stream) ||
        rocblas_dgemv(blas, rocblas_operation_transpose, columns, rows, &one, a, columns, x, 1, &zero, y, 1);
    const int status = failed ? refuse(PyExc_RuntimeError, "matvec: rocBLAS failed") : ra->wait(scope);
    rocblas_destroy_handle(blas);
    return status;
}
#endif

static int multiply(RocarrayScope* scope, PyObject* matrix, PyObject* vector, PyObject* result, int rows, int columns) {
    void *a, *x, *y;
    if (ra->borrow(scope, matrix, ROCARRAY_READ, &a) || ra->borrow(scope, vector, ROCARRAY_READ, &x) ||
        ra->borrow(scope, result, ROCARRAY_READ_WRITE, &y))
        return -1;
    switch (ra->device_kind(ra->array_device(result))) {
#ifdef WITH_ROCBLAS
    case ROCARRAY_KIND_ROCM:
        return multiply_on_amd(scope, a, x, y, rows, columns);
#endif
    case ROCARRAY_KIND_CPU:
        Py_BEGIN_ALLOW_THREADS
        for (int64_t row = 0; row < rows; row++) {
            double sum = 0;
            for (int column = 0; column < columns; column++)
                sum += ((double*)a)[row * columns + column] * ((double*)x)[column];
            ((double*)y)[row] = sum;
        }
        Py_END_ALLOW_THREADS
        return 0;
    default:
        return refuse(PyExc_NotImplementedError, "matvec: this build has no code for the arrays' device");
    }
}

static PyObject* matvec_of_contiguous(PyObject* matrix, PyObject* vector) {
    int64_t shape[2] = {0, 0}, length = 0;
    if (ra->array_layout(matrix, 2, shape, NULL) < 0 || ra->array_layout(vector, 1, &length, NULL) < 0) return NULL;
    if (shape[1] != length || length < 1 || length > INT_MAX || shape[0] > INT_MAX)
        return PyErr_Format(PyExc_ValueError, "matvec: expected shapes (m, n) and (n,), with m < 2**31, 0 < n < 2**31");

    RocarrayDevice* device = ra->array_device(matrix);
    PyObject* result = ra->empty(1, shape, ROCARRAY_FLOAT64, device);
    RocarrayScope* scope = result ? ra->begin(device) : NULL;
    if (!scope || multiply(scope, matrix, vector, result, (int)shape[0], (int)length)) Py_CLEAR(result);
    ra->end(scope);
    return result;
}

static PyObject* matvec(PyObject* module, PyObject* arguments) {
    PyObject *matrix, *vector;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OO", &matrix, &vector)) return NULL;
    matrix = ra->as_contiguous(matrix, ROCARRAY_FLOAT64);
    vector = matrix ? ra->as_contiguous(vector, ROCARRAY_FLOAT64) : NULL;
    PyObject* result = vector ? matvec_of_contiguous(matrix, vector) : NULL;
    Py_XDECREF(matrix);
    Py_XDECREF(vector);
    return result;
}

static PyMethodDef methods[] = {
    {"rotate", rotate, METH_VARARGS, "rotate(x, places): roll a vector of float64 in place."},
    {"matvec", matvec, METH_VARARGS, "matvec(a, x): the product of a matrix and a vector, in float64."},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "vectors", .m_methods = methods};

PyMODINIT_FUNC PyInit_vectors(void) {
    ra = rocarray_import();
    return ra ? PyModule_Create(&definition) : NULL;
}
