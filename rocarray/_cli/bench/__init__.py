"""`rocarray bench`: times a few kinds of work on this machine under rocarray, NumPy and CuPy."""
