"""Training checkpoints on stored corpora, from the command line or on the train queue."""
