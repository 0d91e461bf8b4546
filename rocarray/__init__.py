"""NumPy for AMD GPUs."""
