"""A study's design as plain data: what the form, a file and the API all give."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dialogue_engine.documents import read_yaml
from dialogue_engine.errors import InputError
from evaluation.annotation.question_files import WrittenQuestion, WrittenQuestions
from evaluation.catalog.models import BUILT_IN_PACK
from evaluation.studies.models import Study

MAX_ITEMS = 50_000
MAX_OVERLAP = 100

_Parts = tuple[Literal["response", "state", "acts"], ...]
_USUAL_PARTS: _Parts = ("response", "state")
_NO_NUL = r"\A[^\x00]*\Z"
_Code = Annotated[str, Meta(max_length=40, pattern=r"\A[\w-]*\Z")]
_Name = Annotated[str, Meta(min_length=1, max_length=100, pattern=_NO_NUL)]
_Text = Annotated[str, Meta(max_length=20_000, pattern=_NO_NUL)]
_Count = Annotated[int, Meta(ge=1, le=MAX_ITEMS)]


class Plan(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is left as None takes the usual value for the kind."""

    name: _Name
    kind: Literal["review", "pairwise", "conversation", "live", "arena"]
    # "chats", a run's number or name, or a selection such as "selection-3".
    source: _Name | int | None = None
    runs: tuple[_Name | int, ...] = ()
    parts: _Parts = _USUAL_PARTS
    systems: tuple[_Name, ...] = ()
    pack: _Name = BUILT_IN_PACK
    sample: _Count = 100
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    overlap: Annotated[int, Meta(ge=1, le=MAX_OVERLAP)] | None = None
    quota: _Count | None = None
    check_every: Annotated[int, Meta(ge=0, le=1000)] = 10
    is_public: bool = False
    completion_code: _Code = ""
    no_consent_code: _Code = ""
    no_work_code: _Code = ""
    consent: _Text = ""
    instructions: _Text | None = None
    questions: WrittenQuestions | None = None


def as_plan(given: Any) -> Plan:
    try:
        return msgspec.convert(given, Plan, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"this is no study's design: {error}") from None


def read_plan(path: Path) -> Plan:
    return as_plan(read_yaml(path, as_written=True))


def plan_of(study: Study) -> Plan:
    """Return the design that would make the same study again."""
    systems = tuple(study.systems.order_by("name").values_list("name", flat=True))
    runs = Study.runs.through.objects.filter(study=study).order_by("pk")
    items = study.items.filter(is_check=False).count()
    is_pairwise = study.kind == Study.Kind.PAIRWISE
    same = ("name", "kind", "seed", "overlap", "quota", "check_every", "is_public", "consent")
    codes = ("completion_code", "no_consent_code", "no_work_code")
    return Plan(
        **{name: getattr(study, name) for name in (*same, *codes)},
        source=study.source_key or None,
        runs=tuple(runs.values_list("run", flat=True)) if is_pairwise else (),
        parts=tuple(study.parts) or _USUAL_PARTS,
        systems=systems,
        pack=study.pack.name if study.pack else BUILT_IN_PACK,
        sample=max(items // len(systems) if study.kind == Study.Kind.LIVE else items, 1),
        instructions=study.instructions,
        questions=tuple(map(WrittenQuestion.of, study.questions)),
    )
