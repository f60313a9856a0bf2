"""Checkpoints, and the two runtimes that run them."""
