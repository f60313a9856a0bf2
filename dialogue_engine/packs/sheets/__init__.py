"""From a spreadsheet as its owner keeps it to a service: its cells, its table, its kinds."""
