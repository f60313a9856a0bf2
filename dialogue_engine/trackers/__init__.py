"""State trackers, one module per method."""
