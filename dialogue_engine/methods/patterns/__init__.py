"""Patterns that mend the small trackers' output."""
