"""Owners' spreadsheets with conversations about them, and the timings of a large one."""
