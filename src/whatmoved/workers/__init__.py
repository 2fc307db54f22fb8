"""Worker processes, which scan whole inputs for a batch and pieces for a long scan."""
