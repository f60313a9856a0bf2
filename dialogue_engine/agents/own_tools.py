"""A researcher's own tools: JSON schemas, each answered by an HTTP address or by fixed results."""

import asyncio
import re
from typing import Any

import msgspec
from msgspec import Struct

from dialogue_engine.agents.tools import definition
from dialogue_engine.backends import waiting
from dialogue_engine.errors import InputError
from dialogue_engine.transcripts.messages import as_text

MAX_TOOLS = 128

_SECONDS = 30
_MAX_RESULT_BYTES = 256 * 1024


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    # It answers a call that has these arguments, whatever others that has.
    when: dict[str, Any]
    result: Any


class OwnTool(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    url: str = ""
    results: tuple[Case, ...] = ()
    result: Any = None

    @property
    def definition(self) -> dict[str, Any]:
        parameters = self.parameters or {"type": "object", "properties": {}}
        return definition(self.name, self.description, parameters)

    async def answer(self, arguments: dict[str, Any]) -> str:
        if self.url:
            return await self._post(arguments)
        fitting = (
            c.result for c in self.results if all(arguments.get(k) == v for k, v in c.when.items())
        )
        result = next(fitting, self.result)
        return as_text({"error": "nothing was found"} if result is None else result)

    async def _post(self, arguments: dict[str, Any]) -> str:
        import httpx2

        body = b""
        try:
            async with (
                asyncio.timeout(_SECONDS),
                waiting.http_client().stream("POST", self.url, json=arguments) as got,
            ):
                async for block in got.aiter_bytes():
                    if len(body := body + block) > _MAX_RESULT_BYTES:
                        return as_text(
                            {"error": f"the result is over {_MAX_RESULT_BYTES >> 10} KiB"}
                        )
        except (TimeoutError, httpx2.HTTPError) as error:
            return as_text({"error": f"the tool did not answer ({type(error).__name__})"})
        text = body.decode("utf-8-sig", "replace")
        return text if got.is_success else as_text({"error": f"status {got.status_code}: {text}"})


def read_tools(listed: object, place: str) -> tuple[OwnTool, ...]:
    """Read tools as they are written here, or in OpenAI's wrapping of a function."""
    entries = listed.get("tools") if isinstance(listed, dict) else listed
    if not isinstance(entries, list) or not 0 < len(entries) <= MAX_TOOLS:
        raise InputError(f"{place}: must be a list of 1 to {MAX_TOOLS} tools")
    tools: dict[str, OwnTool] = {}
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, dict) and isinstance(entry.get("function"), dict):
            both = entry | entry["function"]
            entry = {k: v for k, v in both.items() if k not in ("type", "function", "strict")}
        try:
            tool = msgspec.convert(entry, OwnTool)
        except msgspec.ValidationError as error:
            raise InputError(f"{place}, tool {number}: {error}") from None
        if not re.fullmatch(r"[\w-]{1,64}", tool.name, re.ASCII) or tool.name in tools:
            raise InputError(f"{place}, tool {number}: needs a name of its own, such as find_order")
        if bool(tool.url) == bool(tool.results or tool.result is not None):
            raise InputError(f"{place}: the tool {tool.name} needs either a url or fixed results")
        tools[tool.name] = tool
    return tuple(tools.values())
