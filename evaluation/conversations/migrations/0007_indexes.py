from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0006_confidence")]
    operations = [
        migrations.AddIndex(
            "conversation", models.Index(fields=["run", "id"], name="conversations_in_order")
        ),
        migrations.AddIndex(
            "conversation",
            models.Index(condition=models.Q(in_study=True), fields=["id"], name="chats_in_studies"),
        ),
        migrations.AddIndex(
            "turn",
            models.Index(
                condition=models.Q(status="failed"), fields=["status"], name="failed_turns"
            ),
        ),
    ]
