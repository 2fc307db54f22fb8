"""Background models: one file a model."""
