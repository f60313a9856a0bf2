"""Policies, one module per method."""
