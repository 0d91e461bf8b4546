// A failed assertion prints where it was, and ends the kernel with an error.

#ifdef __RA_NVIDIA
#define __RA_FAIL(text) __assertfail(text, __FILE__, __LINE__, __PRETTY_FUNCTION__, sizeof(char))
#else
[[noreturn]] inline void __ra_assertion_failed(const char* message) {
    printf("%s, in block [%u,%u,%u], thread [%u,%u,%u]\n", message, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
           threadIdx.y, threadIdx.z);
    __ra::stop(message);
}

#define __RA_QUOTE(...) #__VA_ARGS__
#define __RA_PLACE(line) __FILE__ ":" __RA_QUOTE(line)
#define __RA_FAIL(text) __ra_assertion_failed(__RA_PLACE(__LINE__) ": assertion `" text "` failed")
#endif

#define __RA_SKIP(...) void(0)
#define __RA_CHECK(text, ...) ((__VA_ARGS__) ? void(0) : __RA_FAIL(text))

// The source may define NDEBUG after this header, so each assertion asks. Only where NDEBUG is no macro does it paste
// into the name of the probe, whose comma puts __RA_CHECK in second place.
#define __RA_PROBE_NDEBUG , __RA_CHECK
#define __RA_PROBE(flag) __RA_PROBE_##flag
#define __RA_SECOND(first, second, ...) second
#define __RA_SECOND_OF(...) __RA_SECOND(__VA_ARGS__)
#define __RA_ASSERTION(flag) __RA_SECOND_OF(__RA_PROBE(flag), __RA_SKIP, )
#undef assert
#define assert(...) __RA_ASSERTION(NDEBUG)(#__VA_ARGS__, __VA_ARGS__)
