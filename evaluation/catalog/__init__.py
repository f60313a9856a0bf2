"""What there is to work with: packs, corpora, checkpoints and systems."""
