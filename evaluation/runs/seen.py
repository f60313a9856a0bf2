"""The dialogues that a system has been taught through corrections, which flatter it."""

from evaluation.catalog.models import CORRECTED, CorpusDialogue, Pin
from evaluation.conversations.models import Conversation


def corrected_for(pin: Pin | None) -> set[str]:
    """Return the fingerprints of the dialogues whose corrections a system was trained on."""
    corpora = {name for part in pin.checkpoints() for name in part.card.data} if pin else set()
    taught = CorpusDialogue.objects.filter(corpus__name__in=corpora, corpus__layout=CORRECTED)
    rows = list(taught.values_list("key", "fingerprint"))
    # A copy's own fingerprint differs where the system took a turn for chit-chat wrongly.
    origins = Conversation.objects.filter(pk__in=[key.rpartition("-")[2] for key, _ in rows])
    marks = origins.exclude(gold=None).values_list("gold__fingerprint", flat=True)
    return {mark for _, mark in rows} | set(marks)
