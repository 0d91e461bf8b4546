"""The operations that are neither elementwise nor reductions, each with kernels of its own."""
