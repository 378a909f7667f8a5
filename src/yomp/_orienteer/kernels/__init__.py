"""Kernels of the orienteering solver."""
