"""Quantities, durations and points, as people write and read them."""
