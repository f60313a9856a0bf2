from django.db import migrations, models

from evaluation.people.migrations._owners import link_owners


def link(apps, schema_editor):
    Participant = apps.get_model("studies", "Participant")
    # The account has been deleted, and its id may be another's by now.
    Participant.objects.filter(owner_key__startswith="user:", user=None).update(owner_key="")
    link_owners(apps, schema_editor, Participant)


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial"), ("conversations", "0004_drop_owner_keys")]
    operations = [
        migrations.RenameField("participant", "owner", "owner_key"),
        migrations.AddField(
            "participant",
            "owner",
            models.ForeignKey("people.person", models.PROTECT, "places", null=True),
        ),
        migrations.RunPython(link),
        migrations.RemoveField("participant", "owner_key"),
        migrations.RemoveField("participant", "user"),
    ]
