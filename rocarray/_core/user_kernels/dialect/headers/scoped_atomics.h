// Atomic functions that say with whom they are atomic. Those for a block are as strong as those for the device.

#include "atomics.h"

inline namespace __ra_cuda {

__RA_CUDA_ATOMICS(_block, false) __RA_FURTHER_ATOMICS(_block, false)
__RA_CUDA_ATOMICS(_system, true) __RA_FURTHER_ATOMICS(_system, true)

}  // namespace __ra_cuda
