"""A researcher's first visit."""

import pytest
from django.test import Client
from django.urls import reverse

from evaluation.catalog import packs
from evaluation.catalog.models import PackDraft, System
from portal.accounts import setup_path
from tests.site.conftest import PASSWORD


def opened(researcher, name):
    return researcher.post(reverse("sample", args=[name]), follow=True)


def test_the_first_researchers_link_leads_home(client):
    account = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}
    page = client.post(setup_path(), account, follow=True)
    assert page.request["PATH_INFO"] == "/home/" and "Nothing has been measured yet" in page.text
    assert "conversation" in client.get("/").context


@pytest.mark.parametrize(
    ("name", "asked", "reached"),
    [("researcher", "", "/home/"), ("researcher", "/runs/", "/runs/"), ("annotator", "", "/")],
)
def test_where_signing_in_leads(researcher, annotator, name, asked, reached):
    given = {"username": name, "password": PASSWORD, "next": asked}
    assert Client().post(reverse("login"), given).url == reached


@pytest.mark.parametrize(
    ("name", "shown"),
    [("spreadsheet", "Earl Grey"), ("agent", "Outcome"), ("study", "/join/"), ("tracker", "town")],
)
def test_a_sample_is_made_once_and_listed_at_home(researcher, name, shown):
    first, second = opened(researcher, name), opened(researcher, name)
    assert shown in first.text and first.redirect_chain == second.redirect_chain
    assert f'href="{first.request["PATH_INFO"]}"' in researcher.get(reverse("overview")).text


def test_a_published_sample_opens_at_its_tables(researcher):
    opened(researcher, "spreadsheet")
    packs.publish(PackDraft.objects.get(), is_public=False)
    assert opened(researcher, "spreadsheet").request["PATH_INFO"] == "/tables/sample-teas/"


def test_a_sample_that_cannot_be_made_says_why(researcher):
    System.objects.filter(name="default").update(name="renamed")
    assert "There is no system" in opened(researcher, "tracker").text


def test_an_empty_list_in_the_admin_says_what_to_do(researcher):
    empty = researcher.get(reverse("admin:catalog_languagemodel_changelist")).text
    assert "Add the first" in empty and "Sign out" in empty
    filtered = researcher.get(reverse("admin:auth_user_changelist"), {"q": "nobody"}).text
    assert "Show them all" in filtered
