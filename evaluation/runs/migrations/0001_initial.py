import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import evaluation.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("pin", evaluation.fields.RecordField(editable=False, null=True)),
                (
                    "split",
                    models.CharField(
                        choices=[("train", "train"), ("dev", "dev"), ("test", "test")],
                        default="test",
                        max_length=5,
                    ),
                ),
                (
                    "protocol",
                    models.CharField(
                        choices=[
                            ("rollout", "rollout"),
                            ("gold-state", "gold-state"),
                            ("gold-acts", "gold-acts"),
                        ],
                        default="rollout",
                        max_length=10,
                    ),
                ),
                ("limit", models.PositiveIntegerField(blank=True, null=True)),
                ("seed", models.PositiveIntegerField(blank=True, null=True)),
                ("references", evaluation.fields.RecordField(editable=False, null=True)),
                ("origin", models.CharField(blank=True, editable=False, max_length=300)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True, editable=False)),
                ("dialogues", models.PositiveIntegerField(default=0, editable=False)),
                ("turns", models.PositiveIntegerField(default=0, editable=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(editable=False, null=True)),
                ("headline", evaluation.fields.RecordField(editable=False, null=True)),
                ("report", evaluation.fields.RecordField(editable=False, null=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="catalog.corpus"
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pack",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="catalog.pack",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="catalog.system"
                    ),
                ),
                (
                    "wording",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="worded_runs",
                        to="catalog.corpus",
                        verbose_name="wording from",
                    ),
                ),
            ],
            options={
                "ordering": ("-pk",),
            },
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("dialogue_ids", models.JSONField()),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("started", models.DateTimeField(null=True)),
                ("touched", models.DateTimeField(null=True)),
                ("turns_done", models.PositiveIntegerField(default=0)),
                ("is_stored", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Simulation",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("runs.run",),
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[],
            options={
                "verbose_name": "predictions file",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("runs.run",),
        ),
        migrations.CreateModel(
            name="SlotError",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveSmallIntegerField()),
                ("service", models.TextField()),
                ("slot", models.TextField()),
                ("kind", models.CharField(max_length=8)),
                ("gold", models.TextField()),
                ("predicted", models.TextField()),
                ("is_inherited", models.BooleanField()),
                (
                    "dialogue",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="catalog.corpusdialogue",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slot_errors",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["run", "dialogue", "index"], name="runs_sloter_run_id_a39811_idx"
                    )
                ],
            },
        ),
    ]
