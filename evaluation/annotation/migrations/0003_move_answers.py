"""Version 0.1.0's columns become a judgement's answers, author and source."""

from django.db import migrations


def move(apps, schema_editor):
    Judgement, Person = (
        apps.get_model("annotation", "Judgement"),
        apps.get_model("people", "Person"),
    )
    accounts = dict(Person.objects.exclude(user=None).values_list("user", "pk"))
    rows = Judgement.objects.select_related("turn__conversation__owner").defer("turn__record")
    ids = list(Judgement.objects.values_list("pk", flat=True))
    for start in range(0, len(ids), 500):
        for each in rows.filter(pk__in=ids[start : start + 500]):
            chat = each.turn.conversation
            is_visitors = each.annotator_id is None and chat.owner and chat.owner.token
            is_review = chat.run_id or each.state_right is not None or each.acts_right is not None
            Judgement.objects.filter(pk=each.pk).update(
                source="queue" if is_review else "stars",
                author=chat.owner_id if is_visitors else accounts.get(each.annotator_id),
                conversation=chat.pk,
                answers=answers_of(each),
            )


def answers_of(old):
    numbers = {"state": old.state_right, "acts": old.acts_right, "rating": old.rating}
    values = {key: float(value) for key, value in numbers.items() if value is not None}
    if old.comment:
        values["comment"] = old.comment
    return {"values": values, "state": old.state, "acts": old.acts}


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_one_kind_of_judgement")]
    operations = [migrations.RunPython(move)]
