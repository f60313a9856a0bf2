"""Downloading a corpus: an official one by name, from its pinned commit, or any by URL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

from tqdm import tqdm

from dialogue_engine.errors import InputError
from dialogue_engine.files import MAX_BYTES

GITHUB = "https://raw.githubusercontent.com"

_MULTIWOZ = "budzianowski/multiwoz/fe0c8e65cfcd8462bd33c86e35f21addc84ca82b"
_TIMEOUT_SECONDS = 60


def _numbered(folder: str, **files: int) -> list[str]:
    return [
        f"{folder}{split}/dialogues_{number:03}.json"
        for split, count in files.items()
        for number in range(1, count + 1)
    ]


# Each corpus's repository and commit, and its files there.
OFFICIAL: dict[str, tuple[str, list[str]]] = {
    "multiwoz21": (_MULTIWOZ, ["data/MultiWOZ_2.1.zip"]),
    "multiwoz22": (
        _MULTIWOZ,
        [
            *(f"data/MultiWOZ_2.2/{name}.json" for name in ("schema", "dialog_acts")),
            *_numbered("data/MultiWOZ_2.2/", train=17, dev=2, test=2),
            *(f"db/{name}_db.json" for name in ("attraction", "hotel", "restaurant", "train")),
        ],
    ),
    "multiwoz24": (
        "smartyfh/MultiWOZ2.4/6807c1d85f547fcaae10494d26991d2d37c90a63",
        ["data/MULTIWOZ2.4.zip"],
    ),
    "sgd": (
        "google-research-datasets/dstc8-schema-guided-dialogue/"
        "e852981ae34990f4358979625854259302feaa78",
        [
            *(f"{split}/schema.json" for split in ("train", "dev", "test")),
            *_numbered("", train=127, dev=20, test=34),
        ],
    ),
    "fusedchat": (
        "tomyoung903/FusedChat/9ac918e4f1c84ce9c268de1a96df76de6f482a11",
        ["data/fusedchat_lexicalized.json", "data/partition_dictionary_partition_to_id.json"],
    ),
    "camrest": (
        "ConvLab/ConvLab-3/2a168fc9843e54a468ddec71e001b7559c36aff4",
        ["data/unified_datasets/camrest/data.zip"],
    ),
}


@contextmanager
def fetched(source: str, host: str = GITHUB) -> Iterator[Path]:
    """Give a local path for a path, a URL or an official corpus's name."""
    if source.lower().startswith(("http://", "https://")):
        name = PurePosixPath(unquote(urlsplit(source).path)).name.lstrip(".") or "corpus"
        urls = {name: source}
    elif source.lower() in OFFICIAL and not Path(source).exists():
        commit, paths = OFFICIAL[source.lower()]
        urls = {path: f"{host}/{commit}/{path}" for path in paths}
    else:
        yield Path(source)
        return
    with TemporaryDirectory() as scratch:
        with tqdm(desc="Downloading", unit="B", unit_scale=True, delay=1) as progress:
            room = MAX_BYTES
            for path, url in urls.items():
                room -= _download(url, Path(scratch, path), room, progress.update)
        yield Path(scratch, *urls) if len(urls) == 1 else Path(scratch)


def _download(url: str, target: Path, room: int, advanced: Callable[[int], object]) -> int:
    size = 0
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, target.open("wb") as file:
            while (response.length or 0) + size <= room and (block := response.read(1 << 20)):
                size += file.write(block)
                advanced(len(block))
            left = response.length or 0
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot download {url}: {error}") from None
    if size + left > room:
        raise InputError(f"{url}: larger than the limit of {MAX_BYTES >> 30} GiB")
    if left:
        raise InputError(f"cannot download {url}: the connection closed early")
    return size
