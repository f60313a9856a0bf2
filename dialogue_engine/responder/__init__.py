"""Putting the system's acts into words."""
