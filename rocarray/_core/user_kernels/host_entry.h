// Calls a user's kernel on the CPU for one GPU thread, given the address of each argument.

struct __ra_call {
    void* __kernel;  // null, unless it is another module's copy of the kernel that must run
    void* const* __arguments;
};

template <class __T> struct __ra_argument {
    static __T& __at(void* __address) { return *static_cast<__T*>(__address); }
};
template <class __T> struct __ra_argument<__T&> {
    static __T& __at(void* __address) { return **static_cast<__T**>(__address); }
};

template <class... __Ts> struct __ra_caller {
    __ra_caller(void (*__kernel)(__Ts...), __Ts&... __values) { __kernel(__values...); }
};

template <class... __Ts> inline void __ra_call_kernel(void (*__own)(__Ts...), const void* __given) {
    const __ra_call& __call = *static_cast<const __ra_call*>(__given);
    void* const* __next = __call.__arguments;
    __ra_caller<__Ts...>{  // braces evaluate from left to right
        __call.__kernel ? reinterpret_cast<void (*)(__Ts...)>(__call.__kernel) : __own,
        __ra_argument<__Ts>::__at(*__next++)...};
}
