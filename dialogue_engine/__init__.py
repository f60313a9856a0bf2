"""Task-oriented dialogue systems as a plain library: no Django, usable from a notebook."""
