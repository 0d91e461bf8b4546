"""Python functions, translated to C++ for the types of their arguments.

The translator runs a function once, on `values` that stand for numbers and arrays, and writes down each step. What is
known by then is computed at once, so tuples, dtypes and calls of other functions leave no trace in the C++.
"""
