"""Scoring a run's stored turns into its report. It can be done again at any time."""

import platform
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from dialogue_engine.dialogue import Usage
from dialogue_engine.values import alternatives
from evaluation import metrics
from evaluation.bulk import insert_rows
from evaluation.catalog.models import SAMPLE
from evaluation.catalog.models.systems import WHOLE_ENDPOINT
from evaluation.catalog.services import digest_of
from evaluation.metrics import bootstrap, errors
from evaluation.metrics.names import HEADLINE
from evaluation.metrics.scoring import Scoring
from evaluation.reports.report import Confusion, Coverage, Report, figures_of, tables_of
from evaluation.runs.models import Run, Setup, SlotError
from evaluation.runs.storage import Stored

# `--limit` draws its dialogues with this seed.
SAMPLE_SEED = 0

_CONFUSIONS = 15
_NAMED_IN_A_WARNING = 10

_Found = tuple[int, int, errors.SlotError, bool]


def scoring_of(run: Run, dialogues: Sequence[Stored]) -> Scoring:
    corpus, pack = run.corpus, run.pack.load(run.created) if run.pack else None
    pairs = [each.pair for each in dialogues]
    return Scoring(
        pairs,
        corpus.schema,
        corpus.family,
        corpus.seen_services,
        corpus.act_support,
        pack,
        run.references,
        is_simulated=run.is_simulation,
        is_transcribed=run.is_transcribed,
        was_given_acts=run.protocol == "gold-acts",
    )


def score_run(run: Run, dialogues: Sequence[Stored]) -> None:
    scoring = scoring_of(run, dialogues)
    scores = metrics.score(scoring)
    found = list(_slot_errors(run, dialogues, scoring))
    known = {(s.name, slot) for s in run.corpus.schema.values() for slot in s.state_slots}
    unknown = (e for _, _, e, _ in found if e.predicted and (e.service, e.slot) not in known)
    figures, undefined = figures_of(scores)
    run.finished = run.finished or timezone.now()
    run.report = Report(
        run=_provenance(run),
        coverage=Coverage(len(dialogues), run.split_size),
        metrics=figures,
        unavailable=scores.unavailable | undefined,
        warnings=[*_warnings(run, dialogues), *scores.warnings],
        tables=tables_of(scores),
        confusions=_confusions(found),
        invented_slots=dict(Counter(f"{e.service}-{e.slot}" for e in unknown).most_common()),
    )
    run.status, run.headline = Run.Status.DONE, {n: figures[n] for n in HEADLINE if n in figures}
    rows = (
        (run.pk, dialogue, index, *(text.replace("\0", "") for text in error), is_inherited)
        for dialogue, index, error, is_inherited in found
    )
    with transaction.atomic():
        # The update comes first, as its lock keeps two scorings of one run apart.
        run.error = ""
        run.save(update_fields=["status", "error", "finished", "headline", "report"])
        run.slot_errors.all().delete()
        fields = "run_id dialogue_id index service slot kind gold predicted is_inherited"
        insert_rows(SlotError, fields, rows)


def _slot_errors(run: Run, dialogues: Sequence[Stored], scoring: Scoring) -> Iterator[_Found]:
    if not scoring.system_gives("state"):
        return
    for each, comparisons in zip(dialogues, scoring.comparisons, strict=True):
        earlier: list[errors.SlotError] = []
        for index, comparison in enumerate(comparisons):
            for error in comparison.errors if comparison else ():
                yield each.gold.pk, index, error, errors.is_inherited(error, earlier)
            # A tracker that is handed the gold state has nothing to inherit.
            earlier = comparison.errors if comparison and run.protocol == "rollout" else []


def _confusions(found: list[_Found]) -> list[Confusion]:
    def shown(value: str) -> str:
        return value.lower() if alternatives(value) else ""

    own = Counter(
        (f"{error.service}-{error.slot}", shown(error.gold), shown(error.predicted))
        for _, _, error, is_inherited in found
        if not is_inherited
    )
    return [Confusion(*what, turns) for what, turns in own.most_common(_CONFUSIONS)]


def _warnings(run: Run, dialogues: Sequence[Stored]) -> Iterator[str]:
    if short := [d.gold.key for d in dialogues if len(d.turns) < d.gold.turns and not run.setup]:
        more = f" and {len(short) - _NAMED_IN_A_WARNING} more" * (len(short) > _NAMED_IN_A_WARNING)
        names = ", ".join(short[:_NAMED_IN_A_WARNING]) + more
        yield f"Too few turns are predicted for {names}. The missing turns count as wrong."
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
        if spellings := run.spellings():
            yield (
                f"The tracker's values are spelt as in the tables, except {len(spellings)} that "
                f"are spelt as in the dev split's labels, such as {min(spellings.values())!r}."
            )
    if note := Coverage(len(dialogues), run.split_size).note():
        yield f"These figures cover {note}, and are not comparable with figures on all of it."
    failures = Counter(t.failure for each in dialogues for t in each.turns if t.failure)
    for reason, turns in failures.most_common(_NAMED_IN_A_WARNING):
        yield f"The system failed in {turns:,} turns, which count as wrong: {reason}."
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
        "pack": f"{run.pack} ({run.pack.digest})" if run.pack else None,
        "references_digest": digest_of(run.references) if run.references else None,
        "sample_seed": SAMPLE_SEED,
        "resamples": bootstrap.RESAMPLES,
        "resample_seed": bootstrap.SEED,
        "scorer_version": metrics.SCORER_VERSION,
        "portal_version": settings.VERSION,
        "python_version": platform.python_version(),
        "finished": run.finished.isoformat(timespec="seconds") if run.finished else None,
        "command": shlex.join(["dialogue-portal", *command]),
    }


def _setup_options(setup: Setup) -> list[str]:
    given = {"--user": setup.user, "--persona": setup.persona, "--from": setup.source}
    given |= {"--after": str(len(setup.opening) or ""), "--trials": str(setup.trials)}
    return [part for option, value in given.items() if value for part in (option, value)]
