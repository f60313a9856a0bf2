from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_move_answers")]
    operations = [
        *(
            migrations.RemoveField("judgement", name)
            for name in ("annotator", "state_right", "acts_right", "state", "acts", "comment")
        ),
        migrations.AddConstraint(
            "judgement",
            models.UniqueConstraint(
                condition=models.Q(source__in=("stars", "edit", "queue")),
                fields=("turn", "author"),
                name="once_in_passing",
            ),
        ),
    ]
