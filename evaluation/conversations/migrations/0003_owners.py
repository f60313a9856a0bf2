from django.db import migrations, models

from evaluation.people.migrations._owners import link_owners


def link(apps, schema_editor):
    Branch = apps.get_model("conversations", "Branch")
    link_owners(apps, schema_editor, apps.get_model("conversations", "Conversation"))
    link_owners(apps, schema_editor, Branch)
    Branch.objects.filter(owner=None).delete()  # No one could open these any more.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0002_empty_chats_protect_nothing"),
        ("people", "0001_initial"),
    ]
    operations = [
        migrations.RenameField("conversation", "owner", "owner_key"),
        migrations.RenameField("branch", "owner", "owner_key"),
        migrations.AddField(
            "conversation",
            "owner",
            models.ForeignKey("people.person", models.PROTECT, "chats", null=True, editable=False),
        ),
        migrations.AddField(
            "branch",
            "owner",
            models.ForeignKey("people.person", models.CASCADE, "branches", null=True),
        ),
        migrations.RunPython(link),
    ]
