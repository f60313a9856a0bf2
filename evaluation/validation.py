"""Django's validation, outside a form."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from dialogue_engine.errors import InputError


@contextmanager
def validated(place: str = "") -> Iterator[None]:
    """Refuse what does not validate as any other bad input is refused, naming each field."""
    try:
        yield
    except ValidationError as error:
        by_field = (
            error.message_dict if hasattr(error, "error_dict") else {"__all__": error.messages}
        )
        said = (
            f"{name}: ".removeprefix("__all__: ") + " ".join(own) for name, own in by_field.items()
        )
        raise InputError(place + " ".join(said)) from None
