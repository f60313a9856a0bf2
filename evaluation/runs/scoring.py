"""Scoring a run's stored turns into its report. It can be done again at any time."""

import shlex
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from django.db import transaction
from django.utils import timezone

from dialogue_engine.dialogue import SAMPLE_SEED, Usage, digest_of
from evaluation.bulk import insert_rows
from evaluation.catalog.models import SAMPLE
from evaluation.catalog.models.systems import WHOLE_ENDPOINT
from evaluation.metrics.names import HEADLINE
from evaluation.metrics.scoring import Scoring
from evaluation.reports.building import build_report
from evaluation.runs.models import Run, Setup, SlotError
from evaluation.runs.references import standard_of
from evaluation.runs.storage import Stored, load


def scoring_of(run: Run, dialogues: Sequence[Stored]) -> tuple[Scoring, dict[str, str | None]]:
    """Return what the scorers are given, and what a report says of its tables and references."""
    corpus, pack = run.corpus, run.pack.load(run.created) if run.pack else None
    pairs = [each.pair for each in dialogues]
    standard = standard_of(run, [pair.gold for pair in pairs])
    scoring = Scoring(
        pairs,
        corpus.schema,
        corpus.family,
        corpus.seen_services,
        corpus.act_support,
        pack,
        run.references or standard.references,
        is_simulated=run.is_simulation,
        is_transcribed=run.is_transcribed,
        was_given_acts=run.protocol == "gold-acts",
        standard=standard.dialogues,
    )
    basis = {
        "pack": f"{run.pack} ({run.pack.digest})" if run.pack else None,
        "references_digest": digest_of(run.references) if run.references else None,
    }
    if standard.corpus and standard.references:
        basis["references_from"] = standard.corpus.name
        basis["references_digest"] = standard.corpus.splits[run.split].digest
    return scoring, basis


def score_run(run: Run, dialogues: Sequence[Stored]) -> None:
    scoring, basis = scoring_of(run, dialogues)
    run.finished = run.finished or timezone.now()
    warnings = list(_warnings(run, dialogues))
    if (source := basis.get("references_from")) and scoring.system_gives("delexicalised"):
        warnings.append(f"BLEU's references are the standard ones, from {source} (MultiWOZ 2.2).")
    run.report, found = build_report(scoring, _provenance(run) | basis, run.split_size, warnings)
    figures = run.report.metrics
    run.status, run.headline = Run.Status.DONE, {n: figures[n] for n in HEADLINE if n in figures}
    rows = (
        (run.pk, dialogues[at].gold.pk, index, *(t.replace("\0", "") for t in error), is_inherited)
        for at, index, error, is_inherited in found
    )
    with transaction.atomic():
        # The update comes first, as its lock keeps two scorings of one run apart.
        run.error = ""
        run.save(update_fields=["status", "error", "finished", "headline", "report", "pack"])
        run.slot_errors.all().delete()
        fields = "run_id dialogue_id index service slot kind gold predicted is_inherited"
        insert_rows(SlotError, fields, rows)


def score_again(run: Run) -> None:
    """Score a run's stored turns with today's scorer, and with tables that were imported since."""
    if run.pin is None:  # A system that ran without tables gave no responses to score.
        run.pack = run.pack or run.corpus.tables()
    score_run(run, list(load(run)))


def _warnings(run: Run, dialogues: Sequence[Stored]) -> Iterator[str]:
    if run.pin:
        for used in run.pin.checkpoints():
            trained_on = used.trained_on()
            if seen := sum(each.gold.fingerprint in trained_on for each in dialogues):
                yield f"The {used.stage} was trained on {seen} of these dialogues."
        if run.protocol != "gold-acts" and not run.pack:
            yield "There are no tables for this corpus, so only the tracker ran."
        if run.protocol != "gold-acts" and run.corpus.family == "sgd":
            yield "The tracker was told each frame's service, as SGD's own protocol allows."
        books_here = run.pack and run.pin.tracker.method != WHOLE_ENDPOINT
        if books_here and run.protocol != "gold-acts" and not run.is_simulation:
            yield "A corpus cannot answer a read-back, so bookings were made at once."
    if run.setup and run.setup.user:
        usage = sum((t.usage for d in dialogues for t in d.gold.record.turns if t.usage), Usage())
        tokens = usage.input_tokens + usage.output_tokens
        yield f"The model {run.setup.user} played the users, which took {tokens:,} tokens more."
    elif run.is_simulation:
        meant = [turn for each in dialogues for turn in each.gold.record.turns]
        real = sum(turn.is_borrowed for turn in meant) / max(len(meant), 1)
        yield (
            f"{real:.0%} of the users' turns are in real users' words. The rest come from a "
            "fixed stock that the shipped trackers were trained on, "
            "so people will succeed less often."
        )
    if run.corpus.layout == SAMPLE:
        yield (
            "This corpus is synthetic. Its acts are the rule policy's own, and the default tracker "
            "learnt from the same simulator, so these figures say little about real users."
        )


def _provenance(run: Run) -> dict[str, str | int | None]:
    corpus = run.corpus
    common = ["--corpus", corpus.name, "--split", run.split, "--protocol", run.protocol]
    command = (
        ["evaluate", "--system", run.name] if run.pin else ["score", run.origin.rpartition(" (")[0]]
    )
    command += [*common, *(["--limit", str(run.limit)] if run.limit else [])]
    command += ["--pack", run.pack.name] if run.pack and run.pack != corpus.pack else []
    command += ["--references", "REFERENCES"] if run.references else []
    if run.is_simulation:
        command = ["simulate", "--system", run.name, "--pack", str(run.pack)]
        tasks = run.dialogues // (run.setup.trials if run.setup else 1)
        command += ["--dialogues", str(tasks), "--seed", str(run.seed)]
        command += ["--wording", str(run.wording or "none")]
        command += _setup_options(run.setup) if run.setup else []
    if run.is_transcribed:
        command = ["import_transcripts", run.origin.rpartition(" (")[0], "--name", run.name]
    made: dict[str, str | int | None] = {"predictions": run.origin}
    if run.pin:
        made = {} if run.pin.is_whole else {"policy": "rules", "responder": "templates"}
        made |= {stage: str(part) for stage, part in run.pin.parts().items()}
        made["runtime"] = f"{run.origin} {version(run.origin)}"
    return {
        "system": run.name,
        "corpus": corpus.name,
        "split": run.split,
        "protocol": run.protocol,
        "limit": run.limit,
        "turns": run.turns,
        **made,
        "corpus_layout": corpus.layout,
        "corpus_digest": corpus.splits[run.split].digest,
        "corpus_credit": corpus.credit,
        "sample_seed": SAMPLE_SEED,
        "finished": run.finished.isoformat(timespec="seconds") if run.finished else None,
        "command": shlex.join(["dialogue-portal", *command]),
    }


def _setup_options(setup: Setup) -> list[str]:
    given = {"--user": setup.user, "--persona": setup.persona, "--from": setup.source}
    given |= {"--after": str(len(setup.opening) or ""), "--trials": str(setup.trials)}
    return [part for option, value in given.items() if value for part in (option, value)]
