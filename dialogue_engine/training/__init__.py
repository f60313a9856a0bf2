"""Training: examples, their repair and augmentation, and the one trainer."""
