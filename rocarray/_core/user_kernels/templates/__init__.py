"""ElementwiseKernel and ReductionKernel: a user writes what happens to one element, and the loops are ours."""
