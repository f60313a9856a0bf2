from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0006_confidence")]
    operations = [
        migrations.AddIndex(
            "turn",
            models.Index(
                condition=models.Q(status="failed"), fields=["status"], name="failed_turns"
            ),
        ),
    ]
