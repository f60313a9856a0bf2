"""Checks of a system against a suite, as a gate for its releases."""
