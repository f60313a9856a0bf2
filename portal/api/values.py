"""What the API's requests may hold. Anything else is refused before it reaches the database."""

from typing import Annotated

from ninja import Schema
from pydantic import ConfigDict, Field

Name = Annotated[str, Field(max_length=80, pattern=r"^[\w.+ -]+$")]
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Request(Schema):
    """A misspelt field is an error, and not a default."""

    model_config = ConfigDict(extra="forbid")
