"""Conversations that were held elsewhere, as agents and their logging tools store them."""
