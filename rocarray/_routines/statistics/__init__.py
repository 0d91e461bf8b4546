"""Reductions, running totals, quantiles and histograms."""
