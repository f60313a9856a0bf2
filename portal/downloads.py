"""Sending a file that is made on request."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from typing import BinaryIO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify


def attachment(
    title: str, ending: str, content_type: str, write: Callable[[BinaryIO], None]
) -> StreamingHttpResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the stream closes it
    write(file)
    headers = {
        "Content-Type": content_type,
        "Content-Length": str(file.seek(0, 2)),
        "Content-Disposition": content_disposition_header(True, f"{slugify(title)}.{ending}") or "",
    }
    return StreamingHttpResponse(_blocks(file), headers=headers)


async def _blocks(file: BinaryIO) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read an ordinary file into memory whole."""
    with file:
        file.seek(0)
        while block := await asyncio.to_thread(file.read, 1 << 18):
            yield block
