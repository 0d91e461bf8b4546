// RA_FOR_EACH(name, Arguments, function): a kernel for any device, which calls function(const Arguments&, i64 index)
// once for each index, in no particular order. Launch it with Kernel.for_each.

template <class Arguments> struct ForEach {
    i64 count, blocks;
    Arguments arguments;
};

#ifdef RA_KERNEL
#define RA_FOR_EACH(name, Arguments, function)                                                         \
    RA_KERNEL(256) name(ForEach<Arguments> each) {                                                     \
        _Pragma("unroll 1")                                                                            \
        for (i64 i = i64(block_index()) * 256 + thread_index(); i < each.count; i += each.blocks * 256) \
            function(each.arguments, i);                                                               \
    }
#else
#define RA_FOR_EACH(name, Arguments, function)                                       \
    extern "C" void name(const ForEach<Arguments>* each, long task) {                \
        const Arguments arguments = each->arguments;                                 \
        const i64 share = (each->count + each->blocks - 1) / each->blocks;           \
        const i64 first = task * share;                                              \
        const i64 last = first + share < each->count ? first + share : each->count;  \
        for (i64 i = first; i < last; ++i) function(arguments, i);                   \
    }
#endif
