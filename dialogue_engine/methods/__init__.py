"""The neural methods, one folder each, with its text format and its training examples."""
