"""Explicit vectors for Numba: the lane type, the compiler and its cache, and thread bands."""
