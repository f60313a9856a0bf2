from django.db import migrations, models

from evaluation.annotation.models import kept_in_a_study


def link(to, on_delete):
    return models.ForeignKey(to, on_delete, "judgements", null=True, db_index=False)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_drop_columns"), ("studies", "0005_drop_answers")]
    operations = [
        migrations.AlterField("judgement", "author", link("people.person", models.PROTECT)),
        migrations.AlterField(
            "judgement", "conversation", link("conversations.conversation", kept_in_a_study)
        ),
        migrations.AddIndex(
            "judgement", models.Index(fields=["author", "turn"], name="judged_turns")
        ),
        migrations.AddIndex(
            "judgement",
            models.Index(fields=["conversation", "author"], name="judged_conversations"),
        ),
    ]
