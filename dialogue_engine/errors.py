"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something that a user supplied cannot be used. The message says what, and where."""
