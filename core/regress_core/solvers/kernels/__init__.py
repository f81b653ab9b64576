"""Kernel ridge regression, and ensembles of many kernels."""
