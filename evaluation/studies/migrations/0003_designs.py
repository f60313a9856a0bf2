from django.db import migrations, models

from evaluation.studies.models import kept_by_a_design, valid_code

KINDS = [
    ("review", "Turn review"),
    ("pairwise", "Pairwise"),
    ("conversation", "Whole conversations"),
    ("live", "Live task"),
    ("arena", "Side by side, live"),
]
CHAT, JUDGEMENT = "conversations.conversation", "annotation.judgement"


def code():
    return models.CharField(blank=True, max_length=40, validators=[valid_code])


def added(model, **fields):
    return [migrations.AddField(model, name, field) for name, field in fields.items()]


class Migration(migrations.Migration):
    dependencies = [("studies", "0002_owners"), ("annotation", "0004_drop_columns")]
    operations = [
        migrations.AlterField("study", "kind", models.CharField(choices=KINDS, max_length=12)),
        migrations.AlterField("study", "completion_code", code()),
        *added(
            "study",
            consent=models.TextField(blank=True, max_length=20000),
            no_consent_code=code(),
            no_work_code=code(),
            source_key=models.CharField(blank=True, editable=False, max_length=30),
            parts=models.JSONField(default=list, editable=False),
            is_public=models.BooleanField("open to visitors", default=False),
            is_queue=models.BooleanField(default=False, editable=False),
            closed=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddConstraint(
            "study",
            models.UniqueConstraint(
                condition=models.Q(is_queue=True), fields=("is_queue",), name="one_queue_study"
            ),
        ),
        migrations.RenameField("item", "resolution", "settled"),
        migrations.AlterField(
            "item",
            "turn",
            models.ForeignKey("conversations.turn", kept_by_a_design, "items", null=True),
        ),
        *added(
            "item",
            conversation=models.ForeignKey(CHAT, kept_by_a_design, "items", null=True),
            rival=models.ForeignKey(CHAT, models.SET_NULL, "+", null=True),
            rival_system=models.ForeignKey(
                "catalog.system", models.PROTECT, "rival_items", null=True
            ),
            resolution=models.OneToOneField(
                JUDGEMENT, models.SET_NULL, related_name="settles", null=True
            ),
            is_erased=models.BooleanField(default=False),
        ),
        *added(
            "participant",
            finished=models.DateTimeField(null=True),
            withdrawn=models.DateTimeField(null=True),
        ),
        *added(
            "assignment",
            rival=models.ForeignKey(CHAT, models.SET_NULL, "+", null=True),
            judgement=models.OneToOneField(JUDGEMENT, models.CASCADE, null=True),
            seen=models.DateTimeField(null=True),
        ),
        *added("version", erased=models.PositiveIntegerField(default=0)),
    ]
