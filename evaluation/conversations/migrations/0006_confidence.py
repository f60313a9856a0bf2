from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0005_turns_are_steps")]
    operations = [
        migrations.AddField("turn", "confidence", models.FloatField(editable=False, null=True)),
        migrations.AddIndex(
            "turn",
            models.Index(
                condition=models.Q(confidence__isnull=False),
                fields=["confidence", "id"],
                name="unsure_turns",
            ),
        ),
    ]
