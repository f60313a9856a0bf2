from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from evaluation.studies.models import Assignment, Study
from portal.admin.base import ModelAdmin


@admin.register(Study)
class StudyAdmin(ModelAdmin):
    """Studies are set up on their own page. What would change the results cannot be edited."""

    list_display = ("name", "kind", "is_open", "created")
    fields = (
        *("name", "instructions", "consent", "quota"),
        *("completion_code", "no_consent_code", "no_work_code"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        return Study.objects.filter(is_queue=False)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def view_on_site(self, study: Study) -> str:
        return reverse("study", args=[study.pk])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every item."""
        answers = Assignment.objects.filter(item__study__in=list(objs)).exclude(judgement=None)
        counts = {"studies": len(objs), "answers": answers.count()}
        return [str(study) for study in objs], counts, set(), []
