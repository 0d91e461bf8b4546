"""The FFT library."""

from rocarray._cli.selftest.comparing import agree, sample


def check_complex_transforms() -> None:
    for dtype in ("complex64", "complex128"):
        agree(lambda xp, a: (xp.fft.fft(a), xp.fft.fft(a, axis=0), xp.fft.ifft2(a)), sample((12, 64), dtype))


def check_real_transforms() -> None:
    for dtype in ("float32", "float64"):
        agree(lambda xp, a: (xp.fft.rfft(a), xp.fft.irfft(xp.fft.rfft(a))), sample((12, 64), dtype))


def check_a_prime_length() -> None:
    agree(lambda xp, a: xp.fft.fft(a), sample(1009, "complex64"))
