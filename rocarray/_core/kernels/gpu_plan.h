// The first arguments of every built-in GPU kernel. The package and the generated code both include this.

enum { THREAD_BITS = 8, THREADS = 1 << THREAD_BITS, TILE = 32, VECTOR_BYTES = 16 };

// With the constants that turn a division of 31-bit numbers into a multiplication.
struct Divisor {
    long long value;
    unsigned multiplier, shift;
};

struct Plan {
    // Each item is the work of one block, and a launch has those from `first_item` on. With a loop over items, AMD's
    // compiler would hold every argument and constant in a register throughout.
    long long items, first_item;
    long long extents[2];  // elementwise: points, rows. Tiles: along the tile axis and the last. Folds: kept, folded.

    // In a fold, a team of 2^team_bits threads works on each run of outputs, so a block has a group of them.
    // An item is one group and one of the `splits` pieces of the folded axes, of `span` positions each.
    Divisor groups;
    long long span, splits;
    char* partials;  // a state for each split and output; null if there is one split
    int team_bits;
    int merging;  // whether this launch folds the partial results
};
