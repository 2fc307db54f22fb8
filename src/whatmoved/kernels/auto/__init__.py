"""The compiled loops of the `auto` method."""
