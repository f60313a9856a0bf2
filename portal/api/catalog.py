from typing import Any, Literal

import msgspec
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from dialogue_engine.packs.loading import import_pack
from evaluation.catalog import packs as owners_packs
from evaluation.catalog.models import Corpus, Pack, System
from portal.api.tokens import Researcher
from portal.files import located

router = Router()


class Listed(Schema):
    name: str


class ListedCorpus(Listed):
    dialogues: dict[str, int]


class NewPack(Schema):
    name: str
    replace: bool = False
    currency: str = Field("", max_length=5)
    time_zone: str = ""
    dates: Literal["", "day-first", "month-first"] = ""
    decimals: Literal["", "point", "comma"] = ""


class Imported(Listed):
    version: int
    tables: list[dict[str, Any]]
    notes: list[str]


@router.get("/systems", response=list[Listed], summary="List the systems")
def systems(request: HttpRequest) -> Any:
    return System.objects.values("name")


@router.get("/packs", response=list[Listed], summary="List the packs")
def packs(request: HttpRequest) -> Any:
    return Pack.objects.values("name")


@router.post("/packs", response={201: Imported}, auth=Researcher(), summary="Import a pack")
def add_pack(request: HttpRequest, given: Form[NewPack], file: File[UploadedFile]) -> Any:
    """With `replace`, the file becomes the next version of the pack of that name."""
    stored = owners_packs.replaced_by(given.name, given.replace)
    chosen = given.dict(exclude={"name", "replace"}, exclude_defaults=True)
    choices = msgspec.structs.replace(owners_packs.choices_of(stored), **chosen)
    content, summary = import_pack(*located(file), choices, timezone.localdate())
    pack = owners_packs.store(given.name, content, choices, stored)
    return Status(201, {"name": pack.name, "version": pack.version, **msgspec.to_builtins(summary)})


@router.get("/corpora", response=list[ListedCorpus], auth=Researcher(), summary="List the corpora")
def corpora(request: HttpRequest) -> Any:
    return [
        {"name": name, "dialogues": {split: about.dialogues for split, about in splits.items()}}
        for name, splits in Corpus.objects.values_list("name", "splits")
    ]
