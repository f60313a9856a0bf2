import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import evaluation.fields
import evaluation.studies.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("conversations", "0001_initial"),
        ("runs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("dialogue", models.PositiveIntegerField()),
                ("outputs", evaluation.fields.RecordField(default=(), editable=False)),
                ("sides", evaluation.fields.RecordField(editable=False)),
                ("task", evaluation.fields.RecordField(editable=False, null=True)),
                ("places", models.SmallIntegerField()),
                ("known", evaluation.fields.RecordField(editable=False, null=True)),
                ("is_check", models.BooleanField(default=False)),
                ("resolution", evaluation.fields.RecordField(editable=False, null=True)),
                (
                    "system",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="catalog.system"
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="conversations.turn",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("owner", models.CharField(blank=True, db_index=True, max_length=50)),
                ("name", models.CharField(blank=True, max_length=150)),
                ("prolific_pid", models.CharField(blank=True, max_length=64)),
                ("prolific_study", models.CharField(blank=True, max_length=64)),
                ("prolific_session", models.CharField(blank=True, max_length=64)),
                ("reached", models.PositiveIntegerField(default=0)),
                ("is_excluded", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("expired", "Expired"),
                            ("late", "Late"),
                        ],
                        default="held",
                        max_length=7,
                    ),
                ),
                ("expires", models.DateTimeField()),
                ("is_swapped", models.BooleanField(default=False)),
                ("answers", evaluation.fields.RecordField(editable=False, null=True)),
                ("seconds", models.FloatField(default=0)),
                ("draft", evaluation.fields.RecordField(editable=False, null=True)),
                ("visits", models.PositiveIntegerField(default=0)),
                ("draft_number", models.PositiveBigIntegerField(default=0)),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="conversations.conversation",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="studies.item",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="studies.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", evaluation.fields.RecordField(editable=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="studies.assignment",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("review", "Turn review"),
                            ("pairwise", "Pairwise"),
                            ("live", "Live task"),
                        ],
                        max_length=8,
                    ),
                ),
                ("instructions", models.TextField(blank=True, max_length=10000)),
                ("questions", evaluation.fields.RecordField(editable=False)),
                (
                    "overlap",
                    models.PositiveSmallIntegerField(
                        default=2, verbose_name="annotators for each item"
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="most items for one person"
                    ),
                ),
                (
                    "check_every",
                    models.PositiveSmallIntegerField(
                        default=10, verbose_name="a check item after every"
                    ),
                ),
                ("seed", models.PositiveIntegerField(default=0)),
                ("completion_code", models.CharField(blank=True, max_length=40)),
                ("source", models.TextField(editable=False)),
                ("population", evaluation.fields.RecordField(editable=False, null=True)),
                (
                    "token",
                    models.CharField(
                        default=evaluation.studies.models.new_token,
                        editable=False,
                        max_length=24,
                        unique=True,
                    ),
                ),
                ("is_open", models.BooleanField(default=True, editable=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "pack",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="catalog.pack",
                    ),
                ),
                (
                    "runs",
                    models.ManyToManyField(editable=False, related_name="studies", to="runs.run"),
                ),
                ("systems", models.ManyToManyField(editable=False, to="catalog.system")),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ("-pk",),
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("states", models.PositiveIntegerField()),
                ("acts", models.PositiveIntegerField()),
                (
                    "corpus",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="catalog.corpus"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("status", "held")), fields=["expires"], name="leases"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("item", "participant"), name="once_each"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_pseudonym"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("places__gt", 0)), fields=["study", "number"], name="open_items"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("is_check", True)),
                fields=["study", "number"],
                name="check_items",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_item"),
        ),
    ]
