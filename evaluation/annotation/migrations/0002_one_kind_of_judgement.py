from django.db import migrations, models
from django.utils import timezone

from evaluation.annotation.models import kept_in_a_study
from evaluation.annotation.questions import Answers
from evaluation.fields import RecordField

SOURCES = [
    ("stars", "Stars in a chat"),
    ("edit", "An edit in the inspector"),
    ("queue", "A queue"),
    ("study", "A study"),
    ("resolution", "A researcher's resolution"),
    ("import", "Imported ratings"),
    ("judge", "A model judge"),
]


def new_id():
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def link(to, on_delete, related_name):
    return models.ForeignKey(to, on_delete, related_name, null=True)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial"), ("studies", "0002_owners")]
    operations = [
        migrations.CreateModel(
            "Batch",
            [
                ("id", new_id()),
                ("name", models.CharField(max_length=200)),
                ("source", models.CharField(choices=SOURCES, max_length=10)),
                ("is_model", models.BooleanField("model-labelled", default=False)),
                ("run", models.ForeignKey("runs.run", models.CASCADE, "batches")),
                ("rival", link("runs.run", models.CASCADE, "rival_batches")),
                ("questions", RecordField()),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={"verbose_name_plural": "batches"},
        ),
        migrations.CreateModel(
            "Revision",
            [
                ("id", new_id()),
                (
                    "judgement",
                    models.ForeignKey("annotation.judgement", models.CASCADE, "revisions"),
                ),
                ("answers", RecordField()),
                ("created", models.DateTimeField()),
            ],
            options={"ordering": ("pk",)},
        ),
        migrations.RemoveConstraint("judgement", "once_an_annotator"),
        migrations.RemoveConstraint("judgement", "once_a_visitor"),
        migrations.AddField(
            "judgement",
            "source",
            models.CharField(choices=SOURCES, max_length=10, default="stars"),
            preserve_default=False,
        ),
        *(
            migrations.AddField("judgement", name, field)
            for name, field in {
                "study": link("studies.study", models.CASCADE, "judgements"),
                "batch": link("annotation.batch", models.CASCADE, "judgements"),
                "author": link("people.person", models.PROTECT, "judgements"),
                "rater": models.CharField(blank=True, max_length=200),
                "is_model": models.BooleanField("model-labelled", default=False),
                "conversation": link("conversations.conversation", kept_in_a_study, "judgements"),
                "rival": link("conversations.conversation", kept_in_a_study, "rival_judgements"),
                "is_swapped": models.BooleanField(default=False),
                "answers": RecordField(default=Answers),
            }.items()
        ),
        migrations.AlterField(
            "judgement", "turn", link("conversations.turn", kept_in_a_study, "judgements")
        ),
        migrations.AlterField("judgement", "updated", models.DateTimeField(default=timezone.now)),
        migrations.AddField(
            "selection", "digest", models.CharField(blank=True, editable=False, max_length=16)
        ),
        migrations.AddField(
            "selection", "is_queue", models.BooleanField("sent to annotators", default=True)
        ),
    ]
