"""Names, by which commands and the API refer to what the catalogue holds."""

from typing import Self

from django.core.validators import RegexValidator
from django.db import models

from dialogue_engine.errors import InputError

valid_name = RegexValidator(
    r"\A\w[\w.+ -]{0,59}\Z",
    "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
)


class Named(models.Model):
    """Something that commands refer to by name."""

    name = models.CharField(max_length=80, unique=True, validators=[valid_name])
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, name: str) -> Self:
        found = cls._default_manager.filter(name=name).first()
        if found is None:
            known = ", ".join(cls._default_manager.values_list("name", flat=True))
            raise InputError(f"there is no {cls._meta.verbose_name} {name!r}; choose from: {known}")
        return found
