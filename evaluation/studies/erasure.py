"""When a chat is deleted, its text leaves the studies and the corpora. The answers stay."""

from typing import Any

from django.db.models import F
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from dialogue_engine import dialogue
from evaluation.annotation.models import Judgement, Revision
from evaluation.annotation.questions import Answers
from evaluation.catalog.models import CORRECTED, CorpusDialogue
from evaluation.catalog.services import summarise
from evaluation.conversations.models import Chat, Conversation
from evaluation.runs.models import SlotError
from evaluation.studies.models import Assignment, Version


def corpus_key(conversation_id: int) -> str:
    """Return a conversation's id in a corpus of corrections."""
    return f"conversation-{conversation_id}"


@receiver(pre_delete, sender=Conversation)
@receiver(pre_delete, sender=Chat)
def erase_copies(instance: Conversation, **_: Any) -> None:
    if instance.run_id is None:
        _erase_items(instance)
        _erase_from_corpora(instance)


def _erase_items(chat: Conversation) -> None:
    for item in chat.items.filter(study__is_queue=False):
        item.outputs, item.is_erased, item.places = (_blank(item.outputs[0]),), True, 0
        item.save(update_fields=["outputs", "is_erased", "places"])
    Assignment.objects.filter(item__conversation=chat).update(draft=None)
    # A corrected state or act repeats the user's words.
    kept = Judgement.objects.filter(conversation=chat).exclude(study=None)
    copies: list[Judgement | Revision] = [*kept, *Revision.objects.filter(judgement__in=kept)]
    for each in copies:
        each.answers = Answers(each.answers.values)
        each.save(update_fields=["answers"])


def _blank(output: dialogue.Turn) -> dialogue.Turn:
    """It still shows which verdicts were asked for."""
    state = None if output.state is None else dict[str, dict[str, str]]()
    return dialogue.Turn("", state=state, acts=None if output.acts is None else ())


def _erase_from_corpora(chat: Conversation) -> None:
    copies = CorpusDialogue.objects.filter(
        corpus__layout=CORRECTED, split="train", key=corpus_key(chat.pk)
    )
    for copy in copies.select_related("corpus"):
        corpus = copy.corpus
        # A run on that corpus has the text again.
        SlotError.objects.filter(run__corpus=corpus, dialogue=copy).delete()
        Conversation.objects.filter(gold=copy).delete()
        copy.delete()
        left = list(corpus.dialogues.order_by("pk").values_list("record", flat=True))
        corpus.splits = {"train": summarise(left)}
        corpus.save(update_fields=["splits"])
        Version.objects.filter(corpus=corpus).update(erased=F("erased") + 1)
