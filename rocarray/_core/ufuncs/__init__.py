"""Ufuncs and reductions, from the call to the window. Cython has the usual case of each, and `*_calls` the rest."""
