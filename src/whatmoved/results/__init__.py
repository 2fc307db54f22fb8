"""A scan's folder of results: writing it and reading it back."""
