from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema

from evaluation.catalog.models import Corpus, Pack, System
from portal.api.tokens import Researcher

router = Router()


class Listed(Schema):
    name: str


class ListedCorpus(Listed):
    dialogues: dict[str, int]


@router.get("/systems", response=list[Listed], summary="List the systems")
def systems(request: HttpRequest) -> Any:
    return System.objects.values("name")


@router.get("/packs", response=list[Listed], summary="List the packs")
def packs(request: HttpRequest) -> Any:
    return Pack.objects.values("name")


@router.get("/corpora", response=list[ListedCorpus], auth=Researcher(), summary="List the corpora")
def corpora(request: HttpRequest) -> Any:
    return [
        {"name": name, "dialogues": {split: about.dialogues for split, about in splits.items()}}
        for name, splits in Corpus.objects.values_list("name", "splits")
    ]
