"""NumPy's older polynomials, which have the highest power first. The newer ones are in `rocarray.polynomial`."""
