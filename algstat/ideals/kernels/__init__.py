"""Kernels of hidden-variable models, as formulas in the margins of the observed table."""
