// A failed assertion prints where it was, and ends the kernel with an error.

[[noreturn]] inline void __ra_assertion_failed(const char* message) {
    printf("%s, in block [%u,%u,%u], thread [%u,%u,%u]\n", message, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
           threadIdx.y, threadIdx.z);
    __ra::stop(message);
}

#define __RA_QUOTE(...) #__VA_ARGS__
#define __RA_PLACE(line) __FILE__ ":" __RA_QUOTE(line)
// Where NDEBUG is not a macro, it is quoted as itself. This lets the source define it after this header.
#define __RA_CHECKS(flag) (sizeof(__RA_QUOTE(flag)) == sizeof("NDEBUG"))
#undef assert
#define assert(...)                            \
    (!__RA_CHECKS(NDEBUG) || (__VA_ARGS__) ? void(0) \
        : __ra_assertion_failed(__RA_PLACE(__LINE__) ": assertion `" #__VA_ARGS__ "` failed"))
