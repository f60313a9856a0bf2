"""Edit and replay: a branch from a past turn. The conversation itself stays as it was."""

import logging

from django.db import InterfaceError, OperationalError
from msgspec.structs import replace

from dialogue_engine import branching
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.errors import InputError
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.state import State
from dialogue_engine.systems import assemble
from evaluation.catalog.services import model_store
from evaluation.conversations.models import Branch, Turn
from evaluation.people.models import Person

LATER_TURNS = 5

logger = logging.getLogger(__name__)


def plan_branch(
    turn: Turn, owner: Person, state: State | None, acts: tuple[Act, ...] | None
) -> Branch:
    """Each person has one branch of a turn, which a new edit replaces."""
    if not turn.conversation.can_replay:
        raise InputError("Only a turn of the portal's own policy, with tables, can be replayed.")
    if state is None and acts is None:
        raise InputError("Change the state or the acts first.")
    Branch.objects.filter(turn=turn, owner=owner).delete()
    return Branch.objects.create(turn=turn, owner=owner, state=state, acts=acts)


def grow(branch_id: int) -> None:
    pending = Branch.objects.filter(pk=branch_id, turns=None, error="")
    if (branch := pending.select_related("turn__conversation").first()) is None:
        return
    turn, conversation = branch.turn, branch.turn.conversation
    pack = turn.pack_then()
    assert pack is not None
    following = conversation.turns.done().filter(index__gt=turn.index).records()[:LATER_TURNS]
    # In a corpus, the later utterances answer the corpus's responses, and not the branch's.
    later = [] if conversation.gold_id else [each.utterance for each in following]
    try:
        system = conversation.made_by.resolve()
        pipeline = assemble(system, pack, RehearsalDesk(pack), model_store())
        turns = branching.branch(pipeline, _context(turn), branch.state, branch.acts, later)
        pending.update(turns=tuple(turns))
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("Could not replay %s", turn)
        pending.update(error="The system could not replay this edit.")


def _context(turn: Turn) -> Context:
    context, gold = turn.context(), turn.conversation.gold
    if gold is None:
        return context
    heard = zip(context.history, gold.record.turns, strict=False)
    history = tuple(replace(own, response=theirs.response) for own, theirs in heard)
    return Context(history, context.turn, gold.key)
