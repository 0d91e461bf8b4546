// The elementwise loop of a GPU for transposed inputs. Generated code defines Arguments and `body` first.

RA_KERNEL(THREADS) tiles(const Arguments arguments) {
    RA_SHARED u64 shared[TileCursor::SHARED_BYTES / sizeof(u64)];
    const index_t height = arguments.plan.extents[0], width = arguments.plan.extents[1];
    const index_t item = index_t(arguments.plan.first_item) + block_index();
    Point corner;
    corner.unravel<0, RANK>(item, arguments.extents);  // the two tiled axes count tiles
    const auto aim = [&](Cursor<1, UNROLL, RANK - 1>& cursor, int lane, u32 row, u32 column) {
        Point& point = cursor.starts[lane] = corner;
        point.at[TILE_AXIS] = corner.at[TILE_AXIS] * TILE + row;
        point.at[RANK - 1] = corner.at[RANK - 1] * TILE + column;
        cursor.valid.of[lane] = point.at[TILE_AXIS] < height && point.at[RANK - 1] < width;
    };
    TileCursor cursor;
    cursor.shared = (char*)shared;
    RA_UNROLL for (int lane = 0; lane < UNROLL; ++lane) {
        aim(cursor, lane, cursor.down(lane), cursor.across());
        aim(cursor.turned, lane, cursor.across(), cursor.down(lane));
    }
    body(arguments, cursor);
}
