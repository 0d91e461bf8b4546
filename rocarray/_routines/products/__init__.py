"""Sums of products: of matrices, over any axes, and sliding."""
