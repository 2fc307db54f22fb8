"""The published background models, each beside its kernel."""
