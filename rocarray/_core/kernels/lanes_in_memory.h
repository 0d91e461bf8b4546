// For compatibility mode: what the lanes of a wave tell each other goes through shared memory.

// Shows `value` to the wave, and returns all of its lanes' values. They last until the next wave_barrier().
RA_INLINE const volatile u32* show_to_wave(u32 value) {
    RA_SHARED volatile u32 shown[1024];
    shown[thread_index()] = value;
    wave_barrier();
    return shown + thread_index() / WAVE * WAVE;
}

RA_INLINE u32 shuffle(u32 value, u32 lane) {
    value = show_to_wave(value)[lane % WAVE];
    wave_barrier();
    return value;
}

RA_INLINE Lanes lanes_with_the_same_byte(u32 value) {
    const volatile u32* shown = show_to_wave(value);
    Lanes same = 0;
#pragma nounroll
    for (int lane = 0; lane < WAVE; ++lane) same |= Lanes(u8(shown[lane]) == u8(value)) << lane;
    wave_barrier();
    return same;
}

RA_INLINE u32 count_lower_lanes(Lanes lanes) {
    return __builtin_popcountll(lanes & ((Lanes(1) << thread_index() % WAVE) - 1));
}
