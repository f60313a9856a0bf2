"""Bounds on a model call. Workers cannot be interrupted, so no call may run unbounded."""

# A longer input loses its start, which holds the oldest context.
MAX_INPUT_TOKENS = 512
MAX_OUTPUT_TOKENS = 240
# A causal model writes one line.
END_OF_LINE = "\n"
