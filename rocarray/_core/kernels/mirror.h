// Copies the lower triangle of a square matrix of Element, stored column by column, into the upper one.

#include "for_each.h"

struct Square {
    Element* first;
    i64 side, pitch;
};

RA_INLINE void mirror_element(const Square& square, i64 index) {
    const i64 column = index / square.side, row = index - column * square.side;
    if (row < column) square.first[row + column * square.pitch] = square.first[column + row * square.pitch];
}

RA_FOR_EACH(mirror_triangle, Square, mirror_element)
