"""Batch evaluations and scored predictions."""
