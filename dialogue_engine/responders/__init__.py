"""Responders, one module per method."""
