"""Trails and roads, kept as their true lines."""
