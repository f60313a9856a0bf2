"""A used data folder of version 0.1.0 opens whole, and goes through backups in both modes."""

import json
import tarfile
import zipfile

import pytest

from benchmarks.harness import Portal
from tests.stored.make_folder import ARCHIVE, contents


def within(found, expected):
    """Return what is found, cut to what is expected: a later version may say more."""
    if isinstance(expected, dict):
        return {key: within(found.get(key), each) for key, each in expected.items()}
    if isinstance(expected, list):
        return [within(*pair) for pair in zip(found, expected, strict=True)]
    return found


def succeed(portal, *command):
    done = portal.run(*command)
    assert done.returncode == 0, done.stderr


def go_on(portal, token, chats):
    api = portal.client(token)
    for key in chats:
        assert (
            api.post(f"/chats/{key}/messages", json={"text": "Thanks"}).json()["status"] == "done"
        )


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    portal = Portal(tmp_path_factory.mktemp("released"))
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(portal.folder, filter="data")
    portal.expected = json.loads((portal.folder / "expected.json").read_text())
    portal.token = portal.expected.pop("token")
    with portal.serving():
        yield portal


def test_the_folder_opens_whole_and_goes_on_chatting(released):
    found, expected = contents(released, released.token), released.expected
    # The one scale that was written from 0 was reported a point too high.
    [answer] = expected["answers"][2]
    for each in (answer["answers"], *answer["history"]):
        each["values"]["q1"] = 3
    assert found["studies"][2]["means"]["rows"].pop()["Mean"]["value"] == 3
    expected["studies"][2]["means"]["rows"].pop()
    # A resolution now has a row, and the answers that it overrules say that they do not count.
    found["answers"][0] = [row for row in found["answers"][0] if row["annotator"] != "resolution"]
    for row in expected["answers"][0]:
        row["counts"] = not row["resolution"]
    assert within(found, expected) == expected
    go_on(released, released.token, expected["chats"])


def test_a_running_portal_goes_to_postgresql_and_back(released, services, tmp_path):
    before, token = contents(released, released.token), released.token
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    succeed(released, "backup", first)
    assert first.stat().st_mode & 0o777 == 0o600

    (tmp_path / "moved").mkdir()
    moved = Portal(tmp_path / "moved", services | {"PORTAL_STORAGE_DIR": str(tmp_path / "shared")})
    succeed(moved, "restore", first)
    with moved.serving():
        assert contents(moved, token) == before
        moved.work("chat")
        go_on(moved, token, before["chats"])
        later = contents(moved, token)
        # From a host that has the checkpoints only through the storage
        succeed(Portal(tmp_path, moved.environment), "backup", second)

    assert "--replace" in released.run("restore", second).stderr
    succeed(released, "restore", second, "--replace")
    assert contents(released, token) == later != before
    go_on(released, token, before["chats"])


def test_a_damaged_backup_changes_nothing(released, tmp_path):
    succeed(released, "backup", good := tmp_path / "good.zip")
    (tmp_path / "cut.zip").write_bytes(good.read_bytes()[:-5000])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("secret-key", "key")
        archive.writestr("portal.sqlite3", "no database " * 100)
    before = contents(released, released.token)
    for name in ("cut.zip", "other.zip"):
        [line] = released.run("restore", tmp_path / name, "--replace").stderr.splitlines()
        assert name in line
    assert contents(released, released.token) == before
    assert (released.folder / "data/checkpoints/tuned/card.json").is_file()
