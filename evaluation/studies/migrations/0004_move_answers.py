"""Version 0.1.0's answers, revisions and resolutions become judgements."""

import re

from django.db import migrations
from django.db.models import Max, OuterRef, Subquery

ANSWERED = ("done", "late")


def move(apps, schema_editor):
    for study in apps.get_model("studies", "Study").objects.all():
        scales = number_scales(study)
        link_items(apps, study)
        note_design(apps, study)
        study.save()
        move_answers(apps, study, scales)
        note_finished(study)


def number_scales(study):
    """A scale written "0, 1, 2" was stored as 1, 2, 3. Return such scales' own points, by key."""
    scales = {}
    for question in study.questions:
        options = question.get("options", ())
        if question["kind"] == "scale" and all(re.fullmatch(r"-?\d{1,6}", o) for o in options):
            points = list(map(int, options))
            if len(set(points)) == len(points):
                scales[question["key"]] = question["points"] = points
                question["options"] = [""] * len(points)
    return scales


def renumbered(answers, scales):
    values = answers.get("values", {})
    points = {key: float(scales[key][int(values[key]) - 1]) for key in scales if key in values}
    return answers | {"values": values | points}


def link_items(apps, study):
    Turn = apps.get_model("conversations", "Turn")
    Conversation = apps.get_model("conversations", "Conversation")
    turn = Turn.objects.filter(pk=OuterRef("turn"))
    study.items.update(conversation=Subquery(turn.values("conversation")))
    if study.kind == "pairwise":
        for pk, sides, gold in list(study.items.values_list("pk", "sides", "conversation__gold")):
            run = re.match(r"#(\d+)", sides[1]["system"])[1]
            rival = Conversation.objects.filter(run=run, gold=gold).first()
            study.items.filter(pk=pk).update(rival=rival)


def note_design(apps, study):
    """Work out from its items and its source's title what a copy of it needs."""
    selections = apps.get_model("annotation", "Selection").objects.filter(run__in=study.runs.all())
    picked = [
        s for s in selections if s.name == study.source or study.source.endswith(f", in {s.name}")
    ]
    if picked:
        study.source_key = f"selection-{picked[0].pk}"
    elif study.kind == "review" and study.population is not None and study.runs.exists():
        study.source_key = f"run-{study.runs.first().pk}"
    elif study.kind == "review" and study.source == "Chats":
        study.source_key = "chats"
    if study.kind == "pairwise":
        shown = {part for pair in study.items.values_list("outputs", flat=True) for part in pair[0]}
        study.parts = [part for part in ("response", "state", "acts") if part in shown]


def move_answers(apps, study, scales):
    Judgement = apps.get_model("annotation", "Judgement")
    Revision = apps.get_model("annotation", "Revision")
    Assignment = apps.get_model("studies", "Assignment")

    def judgement(item, answers, **more):
        about = {
            "conversation_id": item.conversation_id,
            "turn_id": item.turn_id,
            "rival_id": item.rival_id,
        }
        return Judgement.objects.create(
            study=study, answers=renumbered(answers, scales), **about | more
        )

    for item in list(study.items.exclude(settled=None)):
        item.resolution = judgement(item, item.settled, source="resolution")
        item.save(update_fields=["resolution"])
    mine = Assignment.objects.filter(participant__study=study)
    rows = mine.select_related("item", "participant").prefetch_related("revisions")
    ids = list(mine.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), 500):
        for each in rows.filter(pk__in=ids[start : start + 500]).order_by("pk"):
            if each.answers is not None:
                history = list(each.revisions.all())
                each.judgement = judgement(
                    each.item,
                    each.answers,
                    source="study",
                    author_id=each.participant.owner_id,
                    conversation_id=each.conversation_id or each.item.conversation_id,
                    is_swapped=each.is_swapped,
                    updated=history[-1].created if history else study.created,
                )
                for earlier in history[:-1]:
                    answers = renumbered(earlier.answers, scales)
                    Revision.objects.create(
                        judgement=each.judgement, answers=answers, created=earlier.created
                    )
            for key in scales.keys() & (each.draft or {}).keys():
                shown = {str(number): str(point) for number, point in enumerate(scales[key], 1)}
                each.draft[key] = [shown.get(text, "") for text in each.draft[key]]
            each.save(update_fields=["judgement", "draft"])


def note_finished(study):
    """Whoever met the quota, or left nothing unanswered, has earned the code."""
    for person in study.participants.annotate(last=Max("assignments__judgement__updated")):
        statuses = list(person.assignments.values_list("status", flat=True))
        done = sum(status in ANSWERED for status in statuses)
        if done and done >= min(study.quota or len(statuses), len(statuses)):
            study.participants.filter(pk=person.pk).update(finished=person.last)


class Migration(migrations.Migration):
    dependencies = [("studies", "0003_designs")]
    operations = [migrations.RunPython(move)]
