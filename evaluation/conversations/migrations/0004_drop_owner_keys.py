from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0003_owners")]
    operations = [
        migrations.RemoveField("conversation", "owner_key"),
        migrations.RemoveField("branch", "owner_key"),
        migrations.AlterField(
            "branch", "owner", models.ForeignKey("people.person", models.CASCADE, "branches")
        ),
    ]
