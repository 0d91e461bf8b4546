"""NumPy's functions, by topic."""
