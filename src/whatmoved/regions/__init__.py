"""Shapes in a mask: connected components, morphology and edges."""
