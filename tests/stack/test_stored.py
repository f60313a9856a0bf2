"""What a release has stored opens whole in this version."""

import json
import lzma

import pytest

from tests.stored.make import FOLDER, contents

RELEASES = sorted(path.name.removesuffix(".sqlite3.xz") for path in FOLDER.glob("*.sqlite3.xz"))


@pytest.mark.parametrize("stored_portal", RELEASES, indirect=True)
def test_a_releases_database(stored_portal):
    expected = json.loads(
        lzma.decompress((FOLDER / f"{stored_portal.release}.json.xz").read_bytes())
    )
    with stored_portal.serving():
        found = contents(stored_portal)
    # A later version may say more of each.
    fields = expected["judgements"][0].keys()
    found["judgements"] = [{name: each[name] for name in fields} for each in found["judgements"]]
    assert found == expected
    go_on = (
        "from evaluation.conversations import answering, services\n"
        "for text in ('Please cancel that booking', 'Yes'):\n"
        "    services.send(Booking.objects.get().conversation, text)\n"
        "answering.answer_waiting(Turn.objects.all())\n"
        "print(Booking.objects.get().is_cancelled)"
    )
    assert stored_portal.shell(go_on) == "True"
