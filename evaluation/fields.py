"""A model field for the engine's typed records."""

from typing import TYPE_CHECKING, Any

import msgspec
from django.db import models

if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = models.Field


class RecordField(_Field):
    """Holds a msgspec record as JSON text.

    Text, unlike PostgreSQL's jsonb, keeps the order of keys and can hold an escaped NUL.
    """

    def __init__(self, shape: Any = Any, **options: Any) -> None:
        self._decoder = msgspec.json.Decoder(shape)
        options["editable"] = False
        super().__init__(**options)

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else self._decoder.decode(value)

    def to_python(self, value: Any) -> Any:
        return self._decoder.decode(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def value_to_string(self, obj: models.Model) -> Any:
        return self.get_prep_value(self.value_from_object(obj))
