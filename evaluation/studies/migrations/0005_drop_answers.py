from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("studies", "0004_move_answers")]
    operations = [
        migrations.DeleteModel("Revision"),
        migrations.RemoveField("assignment", "answers"),
        migrations.RemoveField("item", "settled"),
    ]
