"""Store a small database of this version, and what it reports: `python -m tests.stored.make`."""

import json
import lzma
import sqlite3
import tempfile
from pathlib import Path

from benchmarks.harness import Portal
from dialogue_engine import __version__

FOLDER = Path(__file__).parent
BOOK = "Book the Woolsack for 2 people for 3 nights from Friday"
FILL = """
from benchmarks.filling import fill
fill(1000)
User.objects.update(username="earlier", password="!")
"""
FORGET = "for model in (ApiToken, Installed, Worker): model.objects.all().delete()"


def contents(portal):
    """Figures and rows that no later version may lose."""
    get = portal.api().get
    counted = "Conversation, Turn, Booking, Judgement, Item, Assignment, CorpusDialogue"
    rows = f"(m.objects.filter(study=None) if m is Judgement else m.objects for m in ({counted}))"
    return {
        "run": get("/runs/1/report").json()["metrics"],
        "study": get("/studies/1/report").json()["tables"]["means"],
        "judgements": get("/judgements").json(),
        "turns": get("/runs/1/report", params={"format": "predictions.json"}).json(),
        "rows": portal.shell(f"print([each.count() for each in {rows}])"),
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        portal = Portal(Path(folder))
        api = portal.api()
        portal.shell(FILL)
        with portal.serving():
            chat = api.post("/chats", json={}).json()["key"]
            for text in (BOOK, "Yes"):
                api.post(f"/chats/{chat}/messages", json={"text": text}).raise_for_status()
            expected = contents(portal)
        portal.shell(FORGET)
        copy = Path(folder, "copy")
        sqlite3.connect(Path(folder, "data/portal.sqlite3")).execute("VACUUM INTO ?", [str(copy)])
        (FOLDER / f"{__version__}.sqlite3.xz").write_bytes(lzma.compress(copy.read_bytes()))
    (FOLDER / f"{__version__}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))


if __name__ == "__main__":
    main()
