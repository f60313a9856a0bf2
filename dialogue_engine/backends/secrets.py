"""Keeping a secret out of what a server sends back."""

HIDDEN = "[secret]"

_LONGER_THAN_A_WORD, _LEAST_HIDDEN = 16, 6


def without_secret(text: str, secret: str) -> str:
    """A secret such as "ollama" or "table" is an ordinary word, and must stay in a reply."""
    is_word = secret.isalpha() and len(secret) < _LONGER_THAN_A_WORD
    return text if is_word or len(secret) < _LEAST_HIDDEN else text.replace(secret, HIDDEN)
