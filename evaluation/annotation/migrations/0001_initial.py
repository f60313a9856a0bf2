import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import evaluation.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("runs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Selection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "run",
                    models.ForeignKey(
                        editable=False, on_delete=django.db.models.deletion.CASCADE, to="runs.run"
                    ),
                ),
                ("turns", models.ManyToManyField(editable=False, to="conversations.turn")),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "rating",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "useless"),
                            (2, "poor"),
                            (3, "fair"),
                            (4, "good"),
                            (5, "excellent"),
                        ],
                        null=True,
                    ),
                ),
                ("state_right", models.BooleanField(null=True)),
                ("acts_right", models.BooleanField(null=True)),
                ("state", evaluation.fields.RecordField(editable=False, null=True)),
                ("acts", evaluation.fields.RecordField(editable=False, null=True)),
                ("comment", models.TextField(blank=True)),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "annotator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgements",
                        to="conversations.turn",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("turn", "annotator"), name="once_an_annotator"),
                    models.UniqueConstraint(
                        condition=models.Q(("annotator", None)),
                        fields=("turn",),
                        name="once_a_visitor",
                    ),
                ],
            },
        ),
    ]
