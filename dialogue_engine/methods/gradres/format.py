"""GradRES: acts and context in, a response out. A template replaces one that is not true to them.

in   Respond [actions] hotel offer name = The Mill; hotel offer_intent [system] ... [user] ...
"""

import re

from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.context import Context
from dialogue_engine.corpora.spans import delexicalise
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.responder import facts
from dialogue_engine.responder.sentences import SENTENCES
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.values import ALTERNATIVE, unmarked

# The rule policy's acts under SGD's names, which is where the model meets most of them.
_SGD_NAMES = {
    "recommend": "offer",
    "invite": "offer_intent",
    "offerbook": "offer_intent",
    "book": "notify_success",
    "nobook": "notify_failure",
    "reqmore": "req_more",
    "bye": "goodbye",
}
_WITHOUT_SERVICE = ("req_more", "goodbye")
_HARMLESS = set(
    words(
        " ".join(wording for kind in SENTENCES.values() for wording in kind)
        + " has have been was are located at on in it they their that which also nice good great"
        " sure okay please reservation successful confirmed made want when where many costs options"
    )
)


def write_input(context: Context, pack: Pack) -> str:
    acts = "; ".join(_written(act, pack) for act in context.turn.acts or ())
    heard, said = (unmarked(t, "[]") for t in (context.previous_response, context.turn.utterance))
    return f"Respond [actions] {acts} [system] {heard} [user] {said}"


def read_output(context: Context, output: str, pack: Pack) -> Context:
    acts, response = context.turn.acts or (), output.strip()
    # Small talk may echo the user, as it states nothing of the table.
    echoed = context.turn.utterance if context.turn.type == "chitchat" else ""
    is_small_talk = general("chitchat") in acts
    [templated] = TemplateResponder(pack)([context])
    if dropped := facts.unsaid(facts.facts_of(acts), response, pack):
        fault = f"left out {', '.join(sorted(map(str, dropped)))}"
    elif added := facts.invented(acts, response, pack, echoed):
        fault = f"added {', '.join(added)}"
    elif pack.tables and (untrue := facts.misleading(acts, response)):
        fault = untrue
    elif pack.tables and not is_small_talk and (strange := _strange(response, templated, pack)):
        fault = f"added {', '.join(strange)}"
    elif response:
        return templated.having(
            response=response, delexicalised=_delexicalised(response, acts, pack)
        )
    else:
        fault = "was empty"
    return templated.having(
        fallbacks=context.turn.fallbacks | {"responder": f"the response {fault}"}
    )


def _strange(response: str, templated: Context, pack: Pack) -> list[str]:
    """A claim needs no name or number to be false, as in "it has a pool"."""
    own = [templated.turn.response or "", *(_written(a, pack) for a in templated.turn.acts or ())]
    said, known = (
        {*words(text), *re.findall("[%£$€]", text)} for text in (response, " ".join(own))
    )
    return sorted(said - known - _HARMLESS)


def _shown(act: Act, pack: Pack) -> list[str]:
    values = filter(None, act.value.split(ALTERNATIVE))
    return [Phrases(pack, act.service).value(act.slot, value) for value in values]


def _written(act: Act, pack: Pack) -> str:
    phrases, intent = Phrases(pack, act.service), _SGD_NAMES.get(act.intent, act.intent)
    if act.slot == "choice":
        intent, act = "inform_count", Act(act.service, act.intent, "count", act.value)
    noun = "" if act.service == GENERAL or intent in _WITHOUT_SERVICE else phrases.noun
    value = f"= {' / '.join(_shown(act, pack))}" if act.value else ""
    return unmarked(f"{noun} {intent} {phrases.label(act.slot)} {value}", "[];")


def _delexicalised(response: str, acts: tuple[Act, ...], pack: Pack) -> str:
    spans = [
        (start, start + len(value), act.slot)
        for act in facts.facts_of(acts)
        for value in _shown(act, pack)
        if (start := response.lower().find(value.lower())) >= 0
    ]
    return delexicalise(response, spans)
