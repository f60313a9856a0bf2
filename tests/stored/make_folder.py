"""Store a used data folder of version 0.1.0: `python -m tests.stored.make_folder ITS_CHECKOUT`.

Its chats and answers are scripted. Its checkpoints are of rank 1 and barely trained, to be small.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.harness import Portal

ARCHIVE = Path(__file__).parent / "0.1.0-folder.tar.xz"
PLANTS = "Name,Light,Price,Capacity\nBoston Fern,shade,12,3\nAloe,sun,8,5\nIvy,shade,6,9\n"
TRAIN = "train tracker --corpus town --steps 2 --batch-size 2 --rank 1"
# Version 0.1.0's own services, as its pages call them.
USE = """
from evaluation.annotation import services as annotation
from evaluation.annotation.queues import find_queue
from evaluation.conversations import answering, services
from evaluation.studies import corrections, design, live, participants, queue
from evaluation.studies.questions import Answers, Question

def chat(*texts, system="default", pack="town", made=None):
    made = made or services.start_chat(System.named(system), Pack.named(pack), f"user:{lead.pk}")
    for text in texts:
        turn = services.send(made, text)
        answering.answer_waiting(Turn.objects.all())
    return Turn.objects.get(pk=turn.pk)

def study(kind, *questions):
    return Study(name=kind, kind=kind, questions=questions, check_every=0, completion_code="C0DE")

def answer(made, pid, *versions, save=queue.save):
    prolific = participants.Prolific(pid, "s", "t")
    person = participants.join(made, f"visitor:{pid}", None, "", prolific)
    while assignment := queue.next_for(person):
        if assignment.conversation:
            chat("A cheap guesthouse", made=assignment.conversation)
        for visit, answers in enumerate(versions):
            save(assignment, answers, visit, 7)

lead, east = User.objects.get(), {"hotel": {"area": "east"}}
turn = chat("Book the Woolsack for 2 people for 3 nights from Friday", "Yes")
chat("What is the price of the Aloe?", "Please reserve 2", system="gradbot", pack="plants")
chat("A museum, please", system="tuned")
annotation.rate(turn, None, 2)
annotation.judge(turn, lead, annotation.Review(False, True, east, turn.record.acts, 4, "So-so"))

scale = Question("q1", "scale", "How good?", ("bad", "fair", "good"))
review = design.start_review(study("review", scale), find_queue("chats"), 2)
answer(review, "a", *(Answers({"state": 0, "acts": 1, "q1": n}, east) for n in (1, 3)))
answer(review, "b", Answers({"state": 1, "acts": 1, "q1": 2}))
review.items.filter(number=1).update(resolution=Answers({"state": 0, "acts": 1, "q1": 1}, east))
corrections.publish(review)

better = Question("q1", "preference", "Which?")
runs = list(Run.objects.all())
pairs = design.start_pairwise(study("pairwise", better), runs, None, ["state"], 3)
answer(pairs, "a", Answers({"q1": 1}))
numbers = Question("q1", "scale", "From nought", tuple("01234"))
task = design.start_live(study("live", numbers), Pack.named("town"), [System.named("default")], 1)
answer(task, "c", Answers({"q1": 4}), save=live.finish_task)
"""


def contents(portal, token):
    """What the API gives of the folder."""
    get = portal.client(token).get
    chats = "Chat.objects.filter(run=None).order_by('pk').values_list('key', flat=True)[:3]"
    keys = portal.shell(f"print(*{chats})").split()
    lines = [get(f"/studies/{n}/report", params={"format": "jsonl"}).text for n in (1, 2, 3)]
    return {
        "chats": {key: get(f"/chats/{key}").raise_for_status().json()["turns"] for key in keys},
        "judgements": get("/judgements").json(),
        "studies": [get(f"/studies/{n}/report").json()["tables"] for n in (1, 2, 3)],
        "answers": [list(map(json.loads, text.splitlines()[1:])) for text in lines],
        "runs": [get(f"/runs/{n}/report").json()["metrics"] for n in (1, 2)],
    }


def main(checkout):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        portal = Portal(
            folder, program=(sys.executable, str(Path(checkout, "manage.py").resolve()))
        )
        token = portal.api().headers["Authorization"].split()[1]
        (folder / "plants.csv").write_text(PLANTS)
        for command in (
            "import_pack plants.csv --name plants",
            f"{TRAIN} --name first",
            f"{TRAIN} --name tuned --from first",
            *["evaluate --corpus town --split dev --limit 2"] * 2,
        ):
            portal.run(*command.split()).check_returncode()
        portal.shell(USE)
        with portal.serving():
            expected = contents(portal, token) | {"token": token}
        portal.shell("for model in (Installed, Worker): model.objects.all().delete()")
        (folder / "expected.json").write_text(json.dumps(expected))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for name in ("expected.json", "data/portal.sqlite3", "data/checkpoints"):
                archive.add(folder / name, name)


if __name__ == "__main__":
    main(sys.argv[1])
