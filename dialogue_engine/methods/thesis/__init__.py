"""The thesis's tracker and its two policies (Šafář 2023)."""
