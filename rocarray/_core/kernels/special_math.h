// The functions of Python's `math` that are no ufuncs.

#include "real_math.h"

namespace special {

#define RA_SPECIAL_PARAMETER(T) (T a)
RA_LIBRARY(erf, RA_SPECIAL_PARAMETER, (a))
RA_LIBRARY(erfc, RA_SPECIAL_PARAMETER, (a))
RA_LIBRARY(lgamma, RA_SPECIAL_PARAMETER, (a))
RA_LIBRARY(tgamma, RA_SPECIAL_PARAMETER, (a))

}  // namespace special
