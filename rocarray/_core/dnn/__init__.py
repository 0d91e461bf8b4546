"""Convolution, pooling and batch normalization of plain arrays, by a GPU's library or by kernels of our own."""
