"""Judges: language models that answer questions about conversations."""
