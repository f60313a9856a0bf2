"""Turning version 0.1.0's owners, such as `user:5` and `visitor:<token>`, into people."""

from django.db.models import CharField, OuterRef, Subquery
from django.db.models.functions import Substr


def link_owners(apps, schema_editor, model):
    """Fill a model's `owner` from its `owner_key`. An account that is gone owns nothing."""
    Person, User = apps.get_model("people", "Person"), apps.get_model("auth", "User")
    visitors = model.objects.filter(owner_key__startswith="visitor:")
    keys = set(visitors.values_list("owner_key", flat=True))
    new = (Person(token=key.removeprefix("visitor:")) for key in keys)
    Person.objects.bulk_create(new, batch_size=2000, ignore_conflicts=True)
    token = Substr(OuterRef("owner_key"), len("visitor:") + 1, output_field=CharField())
    visitors.update(owner=Subquery(Person.objects.filter(token=token).values("pk")))
    for user in User.objects.all():
        person, _ = Person.objects.get_or_create(user=user)
        model.objects.filter(owner_key=f"user:{user.pk}").update(owner=person)
    # PostgreSQL alters no table whose checks are still pending.
    schema_editor.connection.check_constraints()
