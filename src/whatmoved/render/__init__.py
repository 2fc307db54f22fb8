"""Pictures of results: overlays, annotated video, clips and the report."""
