"""What is stored, and what is computed from it."""
