"""Trying again the dialogues of a finished run in which the system gave no answer."""

from django.db import transaction
from django.db.models import F, ProtectedError

from dialogue_engine.errors import InputError
from evaluation.catalog.models import CorpusDialogue
from evaluation.runs import simulation
from evaluation.runs.models import Chunk, Run
from evaluation.runs.storage import load


@transaction.atomic
def retry_failed(run: Run) -> None:
    """Make the run unfinished again, with a new chunk. A judged dialogue stays as it is."""
    if not Run.objects.done().filter(pk=run.pk).exclude(pin=None).update(status=Run.Status.QUEUED):
        raise InputError(f"the run {run} is not a finished run of a system")
    judged = set(
        run.conversations.filter(turns__judgements__isnull=False).values_list("gold", flat=True)
    )
    failed = [
        each
        for each in load(run)
        if any(t.failure for t in (*each.turns, *each.gold.record.turns))
        and each.gold.pk not in judged
    ]
    if not failed or run.studies.exists():
        raise InputError("there is no failed dialogue that is neither judged nor in a study")
    ids = [each.gold.pk for each in failed]
    try:
        for pk in ids:
            run.conversations.filter(gold=pk).delete()
            if run.is_simulation:
                CorpusDialogue.objects.filter(pk=pk).delete()
    except ProtectedError:
        raise InputError("a failed dialogue is in use, by another run or a study") from None
    if run.is_simulation:
        numbers = {simulation.key_of(run, n): n for n in range(1, run.dialogues + 1)}
        ids = [numbers[each.gold.key] for each in failed]
    undone = sum(len(each.turns) for each in failed)
    for chunk in run.chunks.all():
        own = min(undone, chunk.turns_done)
        run.chunks.filter(pk=chunk.pk).update(turns_done=F("turns_done") - own)
        undone -= own
    Chunk.objects.create(run=run, dialogue_ids=ids)
    Run.objects.filter(pk=run.pk).update(finished=None)
    run.refresh_from_db()
