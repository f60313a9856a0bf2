"""Files that come in with a request, and those that are made for one."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evaluation.reports import comparison_formats
from evaluation.reports.comparison import Comparison
from evaluation.reports.formats import FORMATS, Format, charts_of
from evaluation.runs.models import Run
from evaluation.studies.exports import formats_of
from evaluation.studies.models import Study
from evaluation.studies.undesigned import catch_up

T = TypeVar("T")


def located(upload: Any) -> tuple[Path, str]:
    """Return where an upload lies, and what its sender called it."""
    return Path(upload.temporary_file_path()), upload.name or "upload"


def report_of_run(pk: int, ending: str) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.done(), pk=pk)
    formats = FORMATS | charts_of(run)
    return _report(run, f"run {run.pk} {run.name} {run.corpus} {run.split}", formats, ending)


def report_of_comparison(comparison: Comparison, ending: str) -> StreamingHttpResponse:
    return _report(comparison, "comparison", comparison_formats.FORMATS, ending)


def report_of_study(pk: int, ending: str) -> StreamingHttpResponse:
    study = get_object_or_404(Study, pk=pk)
    catch_up(study)
    return _report(study, f"study {pk} {study}", formats_of(study), ending)


def _report(of: T, title: str, formats: dict[str, Format[T]], ending: str) -> StreamingHttpResponse:
    if ending not in formats:
        raise Http404
    return attachment(
        title, ending, formats[ending].content_type, partial(formats[ending].write, of)
    )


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
