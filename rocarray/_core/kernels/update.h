// Updates the elements at given offsets, once for each time that an offset occurs and in that order.
// Needs the types Item, Operand and Index, and
// `Item updated(Item, const Values<Operand>&, i64 outer, i64 row, i64 inner)`.

struct Update {
    Places places;
    char* target;
    Offsets<Index> offsets;  // sorted, on a GPU
    Values<Operand> values;
    const i64* rows;  // on a GPU, the row that each of the sorted offsets comes from
};

RA_INLINE void update_run(const Update& a, i64 i) {
    const Run run = run_of(a.places, i);
    a.offsets.announce(a.places, run, a.target);
    const i64 offset = a.offsets[run.row];
    if (ON_GPU && run.row > 0 && a.offsets[run.row - 1] == offset) return;  // the first of equals does them all
    char* row = a.target + run.outer * a.places.outer_step + offset;
    for (i64 k = run.first; k < run.last; ++k) {
        Item* place = reinterpret_cast<Item*>(row + k * a.places.inner_step);
        Item item = *place;
        if (ON_GPU) {
            for (i64 next = run.row; next < a.places.count && a.offsets[next] == offset; ++next)
                item = updated(item, a.values, run.outer, a.rows[next], k);
        } else {
            item = updated(item, a.values, run.outer, run.row, k);
        }
        *place = item;
    }
}

RA_FOR_PLACES(update, Update, update_run)
