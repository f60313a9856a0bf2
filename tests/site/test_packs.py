"""An owner's spreadsheet: previewed, published, replaced, and booked from."""

import csv
import io
from datetime import UTC, date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from dialogue_engine import meaning
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import interpret
from evaluation.catalog.models import Pack, PackDraft, System
from evaluation.conversations import services
from evaluation.conversations.desk import StoredDesk
from evaluation.conversations.models import Booking, Conversation, Turn
from portal.inspector import inspect_turn
from portal.models import ApiToken
from tests.site.conftest import content_of

PLANTS = """Plant,Light,Price,Cost,Stock
SALE,,,,
Aloe,sun,£8,£3.21,5
=Ivy,shade,£6,£2,9
Fern,shade,£12,£4,1
"""
NEXT_WEEK = """Plant,Light,Price,Cost,Stock
Jade,sun,£15,£5,2
Aloe,sun,£9,£3.21,5
"""


@pytest.fixture
def load(tmp_path):
    def imported(text, *options):
        path, printed = tmp_path / "stock.csv", io.StringIO()
        path.write_text(text)
        call_command("import_pack", str(path), "--name", "garden", *options, stdout=printed)
        return printed.getvalue()

    return imported


def new_chat():
    pack = Pack.named("garden")
    return services.start_chat(next(s for s in System.objects.all() if s.can_serve(pack)), pack)


def say(chat, *lines):
    """Answer meanings as a worker would answer their words, and return the last turn."""
    for line in lines:
        turn = Turn.objects.get(pk=services.send(chat, line).pk)
        stored = turn.conversation.pack
        pack, desk, context = stored.load(), StoredDesk(stored), turn.context()
        heard = interpret(context, meaning.parse(line, pack.schema), pack)
        pipeline = Pipeline(pack, list, RulePolicy(pack, desk), TemplateResponder(pack))
        turn.record, turn.status = pipeline.reply([heard])[0].turn, Turn.Status.DONE
        turn.answered = timezone.now()
        turn.save()
        desk.store(chat)
    return turn


def upload(client, text, **fields):
    file = SimpleUploadedFile("stock.csv", text.encode())
    return client.post(
        reverse("upload_pack"), {"name": "garden", "file": file, **fields}, follow=True
    )


def submit(client, page, **changes):
    """Send the preview's form as a browser would."""
    shown = {field.name: field.value() for field in page.context["form"] if field.value()}
    digest = page.context["draft"].trial.digest
    return client.post(page.request["PATH_INFO"], shown | {"digest": digest} | changes, follow=True)


def test_an_upload_is_previewed_changed_and_only_then_published(researcher, annotator):
    page = upload(researcher, PLANTS)
    assert "A heading" in page.text and "ws-connect" in page.text
    assert not Pack.objects.filter(name="garden").exists()
    assert "draft" not in annotator.get(reverse("tables", args=["town"])).text
    services.send(page.context["conversation"], "Hello")

    page = submit(researcher, page, **{"t0-noun": "succulent", "t0-kind1": "bookkeeping"})
    submit(researcher, page, publish="", is_public="on")
    stored = Pack.named("garden")
    assert stored.is_public and stored.load().service("succulents").noun == "succulent"
    assert [slot.rpartition("-")[2] for slot in stored.slots] == [
        "name",
        "price",
        "category",
        "quantity",
    ]
    assert not PackDraft.objects.exists() and not Conversation.objects.exists()
    assert "published or discarded" in submit(researcher, page, publish="").text


def test_the_owners_choices_hold_for_the_next_version(researcher):
    submit(researcher, upload(researcher, PLANTS), publish="", **{"t0-asks": ["date"]})
    assert "already a pack" in upload(researcher, NEXT_WEEK).text
    submit(researcher, upload(researcher, NEXT_WEEK, replace="on"), publish="")
    assert Pack.named("garden").version == 2
    assert "date" in say(new_chat(), "name = Jade; book").record.response


def test_a_bad_file_is_refused_and_a_draft_can_be_discarded(researcher):
    assert "has no rows" in upload(researcher, "Plant,Price\n").text
    submit(researcher, upload(researcher, PLANTS), discard="")
    assert not Pack.with_drafts.filter(is_draft=True).exists()


def test_a_new_version_serves_new_turns_and_leaves_old_ones_and_bookings(load):
    assert "Skipped row 2 (a heading): SALE" in load(PLANTS)
    chat = new_chat()
    offered = say(chat, "name = Aloe; quantity = 4; book")
    say(chat, "yes")
    waiting = new_chat()
    say(waiting, "name = Aloe; book")
    assert "version 2" in load(NEXT_WEEK, "--replace")

    assert "£8" in inspect_turn(Turn.objects.get(pk=offered.pk)).matches[0].rows[0]
    assert "There is 1 left" in say(new_chat(), "name = Aloe; stock?").record.response
    assert "no longer available" in say(new_chat(), "name = Fern").record.response
    # A yes to the old price books nothing.
    assert "£9" in say(waiting, "yes").record.response and Booking.objects.count() == 1


def test_what_others_have_booked_is_not_offered(load):
    load(PLANTS)
    say(new_chat(), "name = Fern; book", "yes")
    assert "out of stock" in say(new_chat(), "name = Fern").record.response
    assert "Fern" not in say(new_chat(), "light = shade; list").record.response


def test_a_built_in_pack_is_not_replaced(tmp_path):
    with pytest.raises(CommandError, match="comes with the portal"):
        call_command("import_pack", str(tmp_path), "--name", "town", "--replace")


def test_tomorrow_is_counted_where_the_business_is(load):
    load(PLANTS, "--time-zone", "Pacific/Auckland")
    turn = services.send(new_chat(), "Hello")
    turn.queued = datetime(2027, 1, 7, 20, tzinfo=UTC)
    assert turn.context().today == date(2027, 1, 8)


def test_bookkeeping_is_for_the_owner_alone(load, researcher, annotator):
    load(PLANTS)
    address = reverse("tables", args=["garden"])
    assert "3.21" in researcher.get(address).text
    assert "3.21" not in annotator.get(address).text
    assert "Aloe" not in annotator.get(address, {"q": "3.21"}).text


def test_the_owner_sees_downloads_and_cancels_bookings(load, researcher):
    load(PLANTS)
    chat, address = new_chat(), reverse("admin:conversations_booking_changelist")
    say(chat, "name = Ivy; quantity = 2; book", "yes")
    load(NEXT_WEEK, "--replace")
    page = researcher.get(address).text
    assert "price: £6" in page and "quantity: 2" in page and "icon-yes" in page

    download = content_of(researcher.get(reverse("admin:download_bookings")))
    [row] = csv.DictReader(io.StringIO(download.decode("utf-8-sig")))
    assert (row["name"], row["quantity"], row["booking"]) == ("'=Ivy", "2", "stands")

    order = {"action": "cancel", "_selected_action": Booking.objects.get().pk}
    for _ in range(2):
        assert "icon-no" in researcher.post(address, order, follow=True).text
    assert chat.turns.count() == 3
    assert "no bookings" in say(chat, "bookings").record.response


def test_a_pack_through_the_api(researcher, annotator):
    def post(user, text, **fields):
        headers = {"Authorization": f"Bearer {ApiToken.objects.issue(user)}"}
        file = SimpleUploadedFile("stock.csv", text.encode())
        return Client().post(
            "/api/packs", {"name": "garden", "file": file, **fields}, headers=headers
        )

    assert post(annotator.user, PLANTS).status_code == 403
    assert post(researcher.user, PLANTS).json()["tables"][0]["noun"] == "plant"
    assert post(researcher.user, NEXT_WEEK).status_code == 400
    assert post(researcher.user, NEXT_WEEK, replace="true").json()["version"] == 2
