"""Studies: taking part in one, setting one up, and reading what came of it."""
