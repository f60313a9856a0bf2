import json
import stat

import pytest

from tests import samples


def test_chat(commands):
    done = commands.run(
        "chat", "--json", stdin="a cheap hotel in the east\nHow are you?\n\na museum\n"
    )
    hotel, aside, fresh = map(json.loads, done.stdout.splitlines())
    assert (hotel["state"]["hotel"]["area"], "hotel-recommend(name)" in hotel["acts"]) == (
        "east",
        True,
    )
    assert (aside["type"], aside["state"]) == ("chitchat", hotel["state"])
    assert fresh["state"] == {"attraction": {"type": "museum"}}
    assert stat.S_IMODE((commands.folder / "data" / "secret-key").stat().st_mode) == 0o600


def test_import_evaluate_and_score(commands):
    samples.write(commands.folder / "mw.zip", samples.multiwoz())
    imported = commands.run("import_corpus", "mw.zip", "--name", "mw").stdout
    assert "train: 12 dialogues" in imported and "pack mw" in imported
    commands.run("evaluate", "--corpus", "mw", "--out", "own.json", "--predictions", "p.json")
    commands.run("score", "p.json", "--corpus", "mw", "--out", "scored.JSON")
    own, scored = (
        json.loads((commands.folder / n).read_text())["metrics"]
        for n in ("own.json", "scored.JSON")
    )
    assert {"joint_goal_accuracy", "combined"} <= scored.keys()
    assert scored == {name: own[name] for name in scored}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate --corpus nope", "there is no corpus 'nope'"),
        ("evaluate --corpus town --limit 0", "above 0"),
        ("evaluate --corpus town --out report.pdf", "must end in"),
        ("evaluate --corpus town --out missing/report.json", "cannot write"),
        ("score p.json --corpus town --out p.json", "already uses that file"),
        ("score absent.json --corpus town", "no such file"),
        ("import_corpus absent --name town", "already a corpus"),
        ("import_pack data --name x", "no schema.json"),
        ("chat --system nope", "choose from: default"),
        ("serve --port 99999", "cannot listen"),
        ("worker chat", "needs DATABASE_URL"),
    ],
)
def test_bad_input_ends_with_one_clear_line(commands, arguments, message):
    done = commands.run(*arguments.split())
    [line] = done.stderr.splitlines()
    assert done.returncode and message in line
