from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0004_drop_owner_keys")]
    operations = [
        migrations.RenameField("turn", "claimed", "touched"),
        migrations.AlterField("turn", "touched", models.DateTimeField(editable=False, null=True)),
        migrations.AlterField(
            "turn", "attempts", models.PositiveSmallIntegerField(db_default=0, editable=False)
        ),
    ]
