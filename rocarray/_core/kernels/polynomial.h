// Horner's rule, with the coefficients as arguments, from the constant one up: an array could need scratch memory.

template <class T, class C> RA_INLINE T polynomial(T, C constant) { return cast<T>(constant); }

template <class T, class C, class... Higher> RA_INLINE T polynomial(T t, C constant, Higher... higher) {
    if constexpr (traits::complex<T>) return polynomial(t, higher...) * t + cast<T>(constant);
    else return multiply_add(polynomial(t, higher...), t, T(constant));
}
