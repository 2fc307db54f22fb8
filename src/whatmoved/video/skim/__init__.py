"""Passing quickly over still stretches of a recording, for `--fast`."""
