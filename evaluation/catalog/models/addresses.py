"""What the address of someone's server, and the secret for it, may look like."""

import re
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator

valid_secret = RegexValidator(r"\A[!-~]*\Z", "A secret is plain ASCII without spaces.")


def valid_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or not re.fullmatch(r"[!-~]+", url):
        raise ValidationError("The address must look like https://example.org/turn.")
    if parts.username or parts.password:
        raise ValidationError("Give the password as the secret, and not in the address.")
