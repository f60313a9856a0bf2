"""A run's report, and the formats that it downloads in."""
