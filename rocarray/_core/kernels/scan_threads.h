// The passes of scan.h with one thread for each piece: on the CPU, and on a GPU for columns and short rows.

#include "scan.h"

RA_FOR_EACH(scan_elements, Lines<OfElements>, scan_piece)
RA_FOR_EACH(scan_totals, Lines<OfTotals>, scan_piece)
RA_FOR_EACH(total_chunks, Lines<OfElements>, total_piece)
