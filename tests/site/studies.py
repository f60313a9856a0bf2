"""Setting up studies and taking part in them, through the pages."""

import csv
import io
import json

from django.test import Client
from django.urls import reverse

from evaluation.studies.exports import STUDY_FORMATS
from evaluation.studies.models import Assignment, Study
from tests.site.conftest import as_shown, content_of


def posted(researcher, url):
    """What a browser would post for a study's form that is left as it is."""
    form = researcher.get(url).context["form"]
    rows = [*form, *form.questions.management_form, *(f for row in form.questions for f in row)]
    return {field.html_name: field.value() for field in rows if field.value() is not None}


def set_up(researcher, kind, **given):
    """Post the form with its defaults, but for what is given. Returns its errors if it has any."""
    url = reverse("new_study", args=[kind])
    response = researcher.post(
        url, posted(researcher, url) | {"name": "Pilot", "check_every": 0} | given
    )
    return Study.objects.first() if response.status_code == 302 else response.text


class Annotator:
    def __init__(self, study, client=None, query=""):
        self.study, self.client = study, client or Client()
        self.page = self.client.post(reverse("join", args=[study.token]) + query, follow=True)

    @property
    def assignment(self):
        return Assignment.objects.filter(pk=self.page.context.get("pk")).first()

    def fields(self, **edits):
        return as_shown(self.page) | {"visit": self.page.context["visit"]} | edits

    def post(self, **edits):
        url = reverse("item", args=[self.assignment.pk])
        self.page = self.client.post(url, self.fields(**edits), follow=True)

    def answer_all(self, **edits):
        while self.assignment:
            before = self.assignment
            self.post(**edits)
            assert self.assignment != before, self.page.context["form"].errors


def downloaded(researcher, study, ending):
    assert ending in STUDY_FORMATS
    return content_of(researcher.get(reverse("download_study", args=[study.pk, ending])))


def tables(researcher, study):
    return {
        k: t["rows"] for k, t in json.loads(downloaded(researcher, study, "json"))["tables"].items()
    }


def mean(found, question):
    return next(row["Mean"]["value"] for row in found["means"] if question in row["Question"])


def rows_of(researcher, study, ending="answers.csv"):
    text = downloaded(researcher, study, ending).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))
