// A block's square of points across TILE_AXIS and the last axis, with inputs turned through shared memory.
// Generated code defines UNROLL, TILE_AXIS and TileItem (a union of the types to turn) first.

struct TileCursor : Cursor<1, UNROLL, RANK - 1> {
    // The same square with the threads along TILE_AXIS: the order in which a transposed input is adjacent.
    Cursor<1, UNROLL, RANK - 1> turned;
    char* shared;

    static constexpr int PITCH = TILE + 1;  // keeps a column's elements in different banks
    static constexpr int SHARED_BYTES = TILE * PITCH * sizeof(TileItem);

    static RA_INLINE u32 across() { return thread_index() % TILE; }
    static RA_INLINE u32 down(int lane) { return thread_index() / TILE + lane * (THREADS / TILE); }

    // From the lanes of `turned` to our own. Every thread of the block must call it.
    template <class T> RA_INLINE Several<T, UNROLL> turn(Several<T, UNROLL> values) const {
        T* tile = (T*)shared;
        block_barrier();
        RA_UNROLL for (int lane = 0; lane < UNROLL; ++lane) tile[down(lane) * PITCH + across()] = values.of[lane];
        block_barrier();
        RA_UNROLL for (int lane = 0; lane < UNROLL; ++lane) values.of[lane] = tile[across() * PITCH + down(lane)];
        return values;
    }
};
