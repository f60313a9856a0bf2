"""Domain packs: a schema and tables, with search, name matching and booking."""
