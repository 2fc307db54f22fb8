"""From a background model's mask to clean shapes and objects."""
