"""Encoding and remuxing video."""
