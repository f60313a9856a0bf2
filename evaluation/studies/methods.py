"""A paragraph for a paper's methods section, from what happened in a study."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from django.conf import settings

from dialogue_engine.packs.phrases import listing
from evaluation.annotation.questions import Question
from evaluation.reports.tables import Table
from evaluation.studies.progress import left_out
from evaluation.studies.quality import records
from evaluation.studies.ratings import Ratings

_ITEMS = {
    "review": ("turn", "Each was judged without its system's name."),
    "pairwise": ("pair", "The two outputs were shown unnamed and in random order."),
    "conversation": ("whole conversation", "Each was judged without its system's name."),
    "live": ("task", "Participants pursued each goal in a chat with an unnamed system."),
    "arena": (
        "live comparison",
        "Each message went to two unnamed systems, whose replies came together in random order.",
    ),
}


def methods_paragraph(ratings: Ratings, tables: Sequence[Table]) -> str:
    study = ratings.study
    sentences = [*_design(ratings), *_people(ratings), *_left_out(ratings), *_agreement(tables)]
    asked = "; ".join(_asked(question) for question in study.asked if question.kind != "text")
    if asked:
        sentences.append(f"The questions were: {asked}.")
    sentences.append(
        "Each item counts once, with the mean of its answers. Intervals on means are Wilson's at "
        "95%, at the effective sample size that clustering by dialogue leaves."
    )
    return " ".join(sentences)


def _design(ratings: Ratings) -> Iterator[str]:
    study = ratings.study
    noun, blinding = _ITEMS[study.kind]
    items, tool = _some(len(ratings.items), noun), f"Dialogue Portal {settings.VERSION}"
    if study.is_queue:
        yield f"With {tool}, people judged {items} of their own choice, and could see the system."
        return
    yield f"With {tool}, we drew {items} at random (seed {study.seed}) from: {study.source}."
    yield blinding
    yield f"The design called for {_some(study.overlap, 'answer')} on each."


def _people(ratings: Ratings) -> Iterator[str]:
    counted = [rating for item in ratings.items for rating in item.ratings]
    if not counted:
        yield "No answer counts yet."
        return
    by, answered = {rating.by for rating in counted}, [i for i in ratings.items if i.ratings]
    yield (
        f"The results rest on {_some(len(counted), 'answer')} "
        f"from {_some(len(by), 'participant')}, on {len(answered):,} of the items "
        f"({fmean(len(item.ratings) for item in answered):.1f} an item)."
    )
    people = [each for each in records(ratings) if each.participant.number in by]
    if recruited := sum(bool(each.participant.prolific_pid) for each in people):
        yield f"Of these participants, {recruited:,} came from Prolific."
    if not ratings.study.is_queue:
        yield f"The median time on an item was {median(r.seconds for r in counted):.0f} s."
    if checks := sum(each.checks for each in people):
        passed = sum(each.passed for each in people)
        yield f"They passed {passed:,} of {_some(checks, 'hidden check')}."


def _left_out(ratings: Ratings) -> Iterator[str]:
    study = ratings.study
    out, excluded = left_out(study), sum(each.is_excluded for each in ratings.people.values())
    reasons = []
    if excluded:
        reasons.append(
            f"{_some(out.excluded, 'answer')} of {_some(excluded, 'excluded participant')}"
        )
    if out.late:
        reasons.append(f"{_some(out.late, 'answer')} that came too late")
    if reasons:
        yield f"We left out {listing(reasons)}."
    if out.withdrawn_people:
        yield f"{_some(out.withdrawn_people, 'participant')} withdrew; their answers were erased."
    if out.settled_items:
        yield f"A researcher settled questions on {_some(out.settled_items, 'item')}."
    if out.erased_items:
        yield f"The text of {_some(out.erased_items, 'item')} was deleted later; the answers count."


def _agreement(tables: Sequence[Table]) -> Iterator[str]:
    rows = [row for table in tables if table.key == "alpha" for row in table.rows]
    alphas = [
        f"{alpha:.2f} for “{text}” ({level})" for text, level, _, alpha in rows if alpha is not None
    ]
    if alphas:
        yield f"Before any settling, Krippendorff's alpha was {listing(alphas)}."


def _asked(question: Question) -> str:
    if question.kind == "scale":
        return f"“{question.text}” ({min(question.numbers)} to {max(question.numbers)})"
    return f"“{question.text}” ({', '.join(question.options or ('A', 'tie', 'B'))})"


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
