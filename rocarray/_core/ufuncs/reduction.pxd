"""Reductions, as `ndarray`'s methods call them."""

cdef enum:
    SUM, PROD, MIN, MAX, ANY, ALL, ARGMIN, ARGMAX

# `array` is an array or anything that converts to one. `initial`, `mean` and `out` are None when absent, `where` is
# True.

# SUM to ALL. Pass None for the arguments that a method lacks.
cdef object reduce(
    int which, object array, object axis, object dtype, object out, object keepdims, object initial, object where
)
cdef object arg_reduce(int which, object array, object axis, object out, object keepdims)  # ARGMIN or ARGMAX
cdef object average(object array, object axis, object dtype, object out, object keepdims, object where)  # mean
# var, or std if `root`.
cdef object variance(
    bint root, object array, object axis, object dtype, object out, object ddof, object keepdims, object where,
    object mean
)
