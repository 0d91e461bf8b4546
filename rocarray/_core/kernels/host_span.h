// What a CPU kernel is called with. The package and the generated code both include this.

// The most points in a span for a kernel with intermediate arrays, so that those stay in the first cache.
enum { BLOCK = 512 };

// A rectangle of `rows` by `length` points.
struct Span {
    long rows, length;
    char* const* pointers;  // to each operand's first element; a counter's first value
    const long* row_steps;
    const long* steps;
    const void* constants;
    unsigned inside;      // a bit for each box that holds the rectangle
    char* const* states;  // where each fold's lifted elements go, with rows `pitch` elements apart
    long pitch;
    bool merging;  // with the states that are there, rather than replacing them
};
