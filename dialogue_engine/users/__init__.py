"""Simulated users: goals drawn from a pack, and conversations in pursuit of them."""
