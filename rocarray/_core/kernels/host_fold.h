// The steps of a reduction on the CPU that depend on its type. window/host_reduction.h puts them together.

template <class Fold, class State> RA_INLINE void put_state(State& state, State lifted, bool merging) {
    state = merging ? Fold::merge(state, lifted) : lifted;
}

template <class Fold, class State> RA_INLINE void merge_states(State* into, const State* from, long count) {
    RA_INDEPENDENT for (long i = 0; i < count; ++i) into[i] = Fold::merge(into[i], from[i]);
}

// Fold `outer` arrays of `rows` by `width` states along their rows.
template <class Fold, class State, class Result>
RA_INLINE void finish_states(Result* out, const State* states, long outer, long rows, long width, f64 n) {
    for (long array = 0; array < outer; ++array, states += rows * width) {
        for (long column = 0; column < width; ++column) {
            State state = Fold::start();
            for (long row = 0; row < rows; ++row) state = Fold::merge(state, states[row * width + column]);
            *out++ = Fold::finish(state, n);
        }
    }
}

#define RA_FOLD_ENTRIES(Fold, Result)                                                                         \
    RA_EXPORT merge_##Fold(Fold::State* into, const Fold::State* from, long count) {                          \
        merge_states<Fold>(into, from, count);                                                                \
    }                                                                                                         \
    RA_EXPORT finish_##Fold(Result* out, const Fold::State* states, long outer, long rows, long width, f64 n) { \
        finish_states<Fold>(out, states, outer, rows, width, n);                                              \
    }
