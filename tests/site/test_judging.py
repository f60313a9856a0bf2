"""Model judges and imported ratings: kept apart, set side by side, and corrected."""

import json
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from evaluation.annotation.models import Judgement
from evaluation.catalog.models import LanguageModel
from evaluation.judging.models import Judging
from evaluation.metrics.judges import Item, of_judge
from evaluation.reports.reading import current_report
from evaluation.runs.models import Run
from evaluation.studies.models import Study
from tests.servers import model_server

pytestmark = pytest.mark.django_db

QUESTIONS = "- {key: good, text: How good is it?, kind: scale, options: 1 to 5}\n"


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


@pytest.fixture
def chats(write):
    """Sixty conversations, whose reply says how good it is."""

    def imported(name="chats", quality=lambda n: n % 5 + 1):
        turns = ([("user", f"Hello {n}"), ("assistant", f"<{quality(n)}>")] for n in range(60))
        lines = ({"messages": [{"role": r, "content": c} for r, c in each]} for each in turns)
        call_command(
            "import_transcripts", write("c.jsonl", "\n".join(map(json.dumps, lines))), name=name
        )

    imported()
    return imported


@pytest.fixture
def server():
    with model_server() as own:
        call_command("add_model", own.url, name="m")
        own.requests.clear()
        own.answer = lambda request: verdict("good", min(qualities(request)[0] + 1, 5))
        yield own


def qualities(request):
    return [int(part[0]) for part in request["messages"][1]["content"].split("<")[1:]]


def verdict(key, answer):
    return json.dumps({key: {"reason": "Just <so>.", "answer": answer}})


def report():
    own = current_report(Run.objects.named("chats"))
    return {name: figure.value for name, figure in own.metrics.items()}, " ".join(own.warnings)


def rate(write, rows, *options):
    table = "Ratings\nDialogue;Rater;Question;Value;Turn\n" + "\n".join(
        ";".join(map(str, r)) for r in rows
    )
    call_command("import_ratings", write("r.csv", table), "--run", "chats", *options)


def test_a_judge_is_unchecked_until_people_rate_and_is_then_corrected(
    chats, server, write, researcher
):
    for _ in range(2):
        call_command("judge", "chats", model="m", file=write("q.yaml", QUESTIONS))
    figures, warnings = report()
    assert (figures, len(server.requests)) == (
        {"judged_mean_good": 3.8},
        60,
    ) and "unchecked" in warnings
    rate(write, [(n + 1, rater, "Good", n % 5 + 1, "") for n in range(20) for rater in "ab"])
    figures, warnings = report()
    assert (figures["mean_good"], figures["alpha_good"], warnings) == (3, 1, "")
    assert figures["corrected_mean_good"] == pytest.approx(3) and figures["ratings_saved_good"] > 40
    assert 0.5 < figures["judged_alpha_good"] < 1
    page = researcher.get(reverse("differences", args=[Run.objects.get().pk]))
    assert page.context["page"].paginator.count == 16 and "Just &lt;so&gt;" in page.text


def test_a_sample_that_is_plainly_not_random_corrects_nothing(chats, server, write):
    call_command("judge", "chats", model="m", file=write("q.yaml", QUESTIONS))
    rate(write, [(n + 1, "a", "good", 1, "") for n in range(0, 60, 5)])
    assert "corrected_mean_good" not in report()[0] and "no random sample" in report()[1]


def test_an_unreadable_verdict_is_unscored_and_a_transcript_is_only_material(chats, server, write):
    replies = {1: "I would rather not", 2: verdict("good", 9)}
    server.answer = lambda request: replies.get(qualities(request)[0], verdict("good", "4"))
    call_command("judge", "chats", "--turns", model="m", file=write("q.yaml", QUESTIONS))
    assert report()[0] == {"judged_mean_good": 4} and "24 verdicts that are unscored" in report()[1]
    instruction, given = server.requests[0]["messages"]
    assert "Hello" not in instruction["content"] and json.loads(given["content"].partition("\n")[0])
    assert not Judgement.objects.filter(is_model=False).exists()


def test_pairs_are_judged_in_both_orders(chats, server, write):
    chats("rival", lambda _: 2)
    # This judge takes the better one, and in a tie whichever stands first.
    server.answer = lambda r: verdict("best", "A" if qualities(r)[0] >= qualities(r)[1] else "B")
    questions = write("q.yaml", "- {key: best, text: Which is better?, kind: preference}")
    call_command("judge", "chats", model="m", file=questions, against="rival")
    assert list(report()[0].values()) == [pytest.approx((0 + 0.5 + 3) / 5)]


def test_the_pages_launch_a_judge_and_send_a_sample_to_people(chats, server, researcher):
    url = reverse("judges", args=[Run.objects.get().pk])
    form = {"judge": "", "model": LanguageModel.objects.get().pk, "of_turns": 0}
    refused = researcher.post(url, form | {"questions": SimpleUploadedFile("q.yaml", b"- oops")})
    assert "q.yaml: this is no list" in refused.text
    page = researcher.post(
        url, form | {"questions": SimpleUploadedFile("q.yaml", QUESTIONS.encode())}
    ).url
    for _ in range(2):
        researcher.post(page, {"size": 12})
    assert Study.objects.get().questions == Judging.objects.get().batch.questions


def test_ratings_are_revised_and_models_are_kept_apart(chats, write):
    rate(write, [(1, "a", "good", 2, ""), (1, "b", "good", 4, ""), (2, "a", "good", "5,0", "")])
    rate(write, [(2, "a", "good", 1, ""), (2, "a", "polite", "Yes", 1), (3, "a", "good", "", "")])
    rate(write, [(1, "gpt", "good", 5, "")], "--model-labelled")
    figures = report()[0]
    assert (figures["mean_good"], figures["mean_polite"], figures["judged_mean_good"]) == (2, 1, 5)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ((99, "a", "good", 1, ""), "row 4: the run has no dialogue '99'"),
        ((2, "a", "good", 1, 0), "no turn 0, counted from 1"),
        ((2, "a", "good", "five", ""), "'five' is no number"),
        ((1, "a", "good", 2, ""), "another answer"),
    ],
)
def test_a_bad_rating_stores_none(chats, write, row, said):
    with pytest.raises(CommandError, match=said):
        rate(write, [(1, "a", "good", 1, ""), row])
    assert not Judgement.objects.exists()


def test_the_corrected_interval_covers_the_truth_despite_a_biased_judge(monkeypatch):
    monkeypatch.setattr("evaluation.metrics.judges._RESAMPLES", 0)
    random, covered = Random(0), 0
    for _ in range(500):
        truth = {Item(n): float(random.random() < 0.6) for n in range(1000)}
        # It passes all that is good, and half of what is not.
        judge = {item: [good or float(random.random() < 0.5)] for item, good in truth.items()}
        people = {item: [truth[item]] for item in random.sample(list(truth), 80)}
        corrected = of_judge(judge, people).figures["corrected_mean"]
        covered += corrected.low <= sum(truth.values()) / len(truth) <= corrected.high
    assert 0.93 <= covered / 500 <= 0.97


def test_peoples_satisfaction_figures_are_reproduced(public_data, write):
    lines, rows = [], []
    blocks = (public_data / "transcripts/uss-multiwoz.txt").read_text().strip().split("\n\n")
    for number, block in enumerate(blocks, 1):
        *said, overall = (line.split("\t") for line in block.strip("\n").split("\n"))
        roles = {"USER": "user", "SYSTEM": "assistant"}
        lines.append({"messages": [{"role": roles[s[0]], "content": s[1]} for s in said]})
        rows += [(number, n, "overall", v, "") for n, v in enumerate(overall[3].split(","))]
    call_command("import_transcripts", write("u.json", json.dumps(lines)), name="chats")
    rate(write, rows)
    assert {name: round(v, 3) for name, v in report()[0].items()} == {
        "mean_overall": 3.122,
        "alpha_overall": 0.193,
    }
