"""The width of the SIMD values that kernels work on. Importing this does not load Numba."""

LANES = 16
