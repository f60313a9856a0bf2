import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import evaluation.catalog.models
import evaluation.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.+ -]{0,59}\\Z",
                                "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("location", models.CharField(max_length=500)),
                ("is_built_in", models.BooleanField(default=False, editable=False)),
                ("card", evaluation.fields.RecordField(editable=False)),
                ("stage", models.CharField(editable=False, max_length=10)),
                ("digest", models.CharField(editable=False, max_length=16)),
            ],
            options={
                "ordering": ("name",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.+ -]{0,59}\\Z",
                                "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "url",
                    models.CharField(
                        max_length=500,
                        validators=[evaluation.catalog.models.valid_address],
                        verbose_name="address",
                    ),
                ),
                (
                    "secret",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[!-~]*\\Z", "A secret is plain ASCII without spaces."
                            )
                        ],
                    ),
                ),
                (
                    "is_whole",
                    models.BooleanField(
                        default=True,
                        help_text="Untick it if the endpoint only tracks the state.",
                        verbose_name="whole system",
                    ),
                ),
                (
                    "seconds",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="time-out in seconds",
                    ),
                ),
            ],
            options={
                "ordering": ("name",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Installed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=16)),
            ],
        ),
        migrations.CreateModel(
            name="Pack",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.+ -]{0,59}\\Z",
                                "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("content", evaluation.fields.RecordField(editable=False)),
                ("digest", models.CharField(editable=False, max_length=16)),
                ("slots", models.JSONField(editable=False)),
                ("is_public", models.BooleanField(default=False, verbose_name="open to visitors")),
            ],
            options={
                "ordering": ("name",),
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.+ -]{0,59}\\Z",
                                "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("layout", models.CharField(editable=False, max_length=40)),
                ("family", models.CharField(editable=False, max_length=10)),
                ("credit", models.TextField(blank=True)),
                ("schema", evaluation.fields.RecordField(editable=False)),
                ("seen_services", models.JSONField(default=list, editable=False)),
                ("splits", evaluation.fields.RecordField(editable=False)),
                ("act_support", evaluation.fields.RecordField(editable=False)),
                (
                    "pack",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="catalog.pack",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ("name",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.+ -]{0,59}\\Z",
                                "A name has up to 60 letters, digits, spaces and . + - _, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("description", models.CharField(blank=True, max_length=200)),
                ("is_public", models.BooleanField(default=False, verbose_name="open to visitors")),
                (
                    "endpoint",
                    models.ForeignKey(
                        blank=True,
                        help_text="In place of a tracker.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="catalog.endpoint",
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave it empty for the rule policy.",
                        limit_choices_to={"stage": "policy"},
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="as_policy",
                        to="catalog.checkpoint",
                    ),
                ),
                (
                    "responder",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave it empty for the templates.",
                        limit_choices_to={"stage": "responder"},
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="as_responder",
                        to="catalog.checkpoint",
                    ),
                ),
                (
                    "tracker",
                    models.ForeignKey(
                        blank=True,
                        limit_choices_to={"stage": "tracker"},
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="as_tracker",
                        to="catalog.checkpoint",
                    ),
                ),
            ],
            options={
                "ordering": ("name",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="CorpusDialogue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("split", models.CharField(max_length=5)),
                ("key", models.CharField(max_length=200)),
                ("turns", models.PositiveSmallIntegerField()),
                ("fingerprint", models.CharField(max_length=10)),
                ("record", evaluation.fields.RecordField(editable=False)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dialogues",
                        to="catalog.corpus",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("corpus", "split", "key"), name="one_dialogue_a_key"
                    )
                ],
            },
        ),
    ]
