"""Read-only access to what users bring: a folder, a zip archive or a single file.

Archives are read in place and never unpacked, so they cannot write anywhere.
"""

import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TypeVar

import charset_normalizer
import msgspec

from dialogue_engine.errors import InputError

# The whole of SGD, the largest corpus that users bring, is 0.6 GB in 190 files.
MAX_BYTES = 2 * 1024**3
MAX_FILES = 20_000

# These are zips, but each is one document.
_DOCUMENTS = (".xlsx", ".xlsm", ".ods", ".numbers", ".docx")
# What spreadsheets and editors save English in, the likeliest first. Among more, a short file is
# easily mistaken.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

# A backslash, a surrogate pair, or half of one.
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)

T = TypeVar("T")


class Files:
    """A set of files, known by their relative paths."""

    def __init__(
        self, name: str, readers: dict[str, Callable[[], bytes]], sizes: dict[str, int]
    ) -> None:
        self.name = name
        self._readers, self._sizes = readers, sizes
        self.paths = sorted(
            (path for path in readers if not _is_clutter(path)), key=lambda p: (p.count("/"), p)
        )

    def glob(self, *patterns: str) -> list[str]:
        """Return the paths that end like a pattern, in any letter case, shallowest first."""
        return [
            path
            for path in self.paths
            if any(PurePosixPath(path.lower()).match(pattern) for pattern in patterns)
        ]

    def find(self, *patterns: str) -> str | None:
        return next(iter(self.glob(*patterns)), None)

    def size(self, path: str) -> int:
        return self._sizes[path]

    def data(self, path: str) -> bytes:
        try:
            return self._readers[path]()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path}: cannot be read ({error})") from None

    def text(self, path: str) -> str:
        # No threshold, as a table is all signs and figures, which pass for a wrong decoding.
        readings = charset_normalizer.from_bytes(
            self.data(path), threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        if not readings:
            raise InputError(f"{path}: cannot be read as text; save the file as UTF-8")
        return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))

    def json(self, path: str, shape: type[T]) -> T:
        return parse_json(self.text(path), shape, path)

    def json_lines(self, path: str, shape: type[T]) -> Iterator[tuple[str, T]]:
        """Yield each line that is not blank, with its place for error messages."""
        for number, line in enumerate(re.split(r"\r\n?|\n", self.text(path)), 1):
            if line.strip():
                place = f"{path}, line {number}"
                yield place, parse_json(line, shape, place)


def parse_json(text: str | msgspec.Raw, shape: type[T], place: str) -> T:
    """Decode JSON of a known shape. An error names the place and the field at fault."""
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.DecodeError as error:
        if isinstance(text, str) and (whole := _ESCAPES.sub(_without_halves, text)) != text:
            return parse_json(whole, shape, place)
        raise InputError(f"{place}: {in_words(error, text)}") from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply") from None


def in_words(error: Exception, text: str | msgspec.Raw = "") -> str:
    """Return a JSON error with its place as a writer knows it: a line, or fields and items."""

    def line(byte: re.Match[str]) -> str:
        data = text.encode() if isinstance(text, str) else bytes(text)
        number = data.count(b"\n", 0, int(byte[1])) + 1
        return f", in line {number}" if b"\n" in data else f", at character {int(byte[1]) + 1}"

    def steps(path: re.Match[str]) -> str:
        found = re.findall(r"\[(\d+)\]|\.(\w+)", path[1])
        said = ", ".join(field or f"item {int(at) + 1}" for at, field in found)
        return f", in {said}" if said else ""

    said = str(error).replace("Input data was truncated", "the JSON is truncated or empty")
    return re.sub(r" - at `\$(.*)`$", steps, re.sub(r" \(byte (\d+)\)", line, said))


def _without_halves(escape: re.Match[str]) -> str:
    """A message that was cut short can end in half an emoji, which is no character."""
    return "\ufffd" if escape[1] else escape[0]


@contextmanager
def open_files(path: Path, name: str | None = None) -> Iterator[Files]:
    """Open a folder, a zip or one file. `name` replaces a temporary file's own name."""
    name = name or path.name
    ending = PurePosixPath(name.lower()).suffix
    entries: list[tuple[str, int, Callable[[], bytes]]] = []
    with ExitStack() as stack:
        if path.is_dir():
            for file in filter(Path.is_file, path.rglob("*")):
                relative = file.relative_to(path).as_posix()
                if not _is_clutter(relative):
                    entries.append((relative, file.stat().st_size, file.read_bytes))
                if len(entries) > MAX_FILES:
                    break
        elif not path.is_file():
            raise InputError(f"{path}: no such file or folder")
        elif ending == ".zip" or (ending not in _DOCUMENTS and zipfile.is_zipfile(path)):
            try:
                archive = stack.enter_context(zipfile.ZipFile(path))
            except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
                raise InputError(f"{name}: the zip archive is damaged ({error})") from None
            entries = [
                (info.filename.replace("\\", "/"), info.file_size, partial(_unzip, archive, info))
                for info in archive.infolist()
                if not info.is_dir()
            ]
        else:
            entries = [(name, path.stat().st_size, path.read_bytes)]
        if len(entries) > MAX_FILES:
            raise InputError(f"{name}: holds more than the limit of {MAX_FILES:,} files")
        if sum(size for _, size, _ in entries) > MAX_BYTES:
            raise InputError(f"{name}: holds more than the limit of {MAX_BYTES >> 30} GiB unpacked")
        yield Files(
            name, {own: read for own, _, read in entries}, {own: size for own, size, _ in entries}
        )


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        # With a size, zipfile inflates no more than that, whatever the member really holds.
        return member.read(info.file_size)


def _is_clutter(path: str) -> bool:
    return any(
        part == "__MACOSX" or (part.startswith(".") and part not in (".", ".."))
        for part in path.split("/")
    )
