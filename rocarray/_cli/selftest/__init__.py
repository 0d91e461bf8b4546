"""`rocarray selftest`: checks the driver, the kernels and the libraries on this machine against NumPy."""
