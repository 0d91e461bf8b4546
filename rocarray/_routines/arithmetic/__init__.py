"""The ufuncs, and the functions of numbers that are built from them."""
