"""English as users write it: the only home of patterns over their words."""
