"""Single utterances: Restaurants-8k, NLU++'s hotels and CLINC150, each as a dialogue of one turn.

Their labels become meanings by rule. A sentence whose labels the rules cannot turn is left out.
"""

import hashlib
import re
from collections.abc import Iterator

from msgspec import Struct

from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.dialogue import Dialogue, Split, Turn
from dialogue_engine.files import Files
from dialogue_engine.language.words import words
from dialogue_engine.meaning import Item, spell
from dialogue_engine.schema import Service, Slot

LAYOUT = "Single utterances"
_CREDIT = (
    "Restaurants-8k: Coope et al. 2020. NLU++: Casanueva et al. 2022. Both CC BY 4.0. "
    "CLINC150: Larson et al. 2019. CC BY 3.0. Meanings are derived from their labels by rule."
)
_DEV_SENTENCES = 500

RESTAURANT, _HOTEL = "restaurant", "hotel"
_SLOTS = {
    RESTAURANT: {
        "people": "how many the table is for",
        "date": "day of the booking",
        "time": "time of the booking",
        "first_name": "",
        "last_name": "",
    },
    _HOTEL: {
        "people": "how many guests will stay",
        "rooms": "how many rooms",
        "date_from": "day of arrival",
        "date_to": "day of departure",
    },
}
_QUESTIONS = {
    "people": "How many people is it for?",
    "date": "Which day would you like?",
    "time": "What time would you like?",
    "first_name": "What name is the booking under?",
    "last_name": "What name is the booking under?",
}
_PAIRS = {"parents", "grandparents", "couple", "couples", "twins", "pair", "both"}
_UNCOUNTED = set(
    "including except family children people men women few several us we group dozen twenty "
    "thirty forty fifty hundred or to than more another party staff team".split()
)
_NLUPP_COMMANDS = {
    "affirm": "yes",
    "deny": "no",
    "greet": "hello",
    "thank": "thanks",
    "end_call": "bye",
    "repeat": "repeat",
    "dont_know": "none",
}
_NLUPP_QUESTIONS = {"how", "why", "when", "how_much", "how_long", "request_info"}
_CLINC_COMMANDS = {
    "yes": "yes",
    "no": "no",
    "maybe": "none",
    "repeat": "repeat",
    "greeting": "hello",
    "thank_you": "thanks",
    "goodbye": "bye",
    "what_can_i_ask_you": "help",
}
# These hardly ever belong to a business that takes bookings.
_CLINC_DOMAINS = {"small_talk": "chat", "utility": "beyond", "credit_cards": "beyond"}


class _Span(Struct, rename="camel"):
    end_index: int
    start_index: int = 0


class _Label(Struct, rename="camel"):
    slot: str
    value_span: _Span


class _Call(Struct, rename="camel"):
    user_input: dict[str, str] = {}
    context: dict[str, list[str]] = {}
    labels: list[_Label] = []


class _Value(Struct):
    text: str
    value: object = None


class _Request(Struct):
    text: str
    intents: set[str] = set()
    slots: dict[str, _Value] = {}


def read(files: Files) -> Corpus | None:
    dialogues = [*_restaurants(files), *_hotels(files), *_small_talk(files)]
    if not dialogues:
        return None
    schema = {
        name: Service(name, tuple(Slot(*slot) for slot in slots.items()))
        for name, slots in _SLOTS.items()
    }
    return Corpus(LAYOUT, "other", schema, dialogues, _CREDIT)


def _restaurants(files: Files) -> Iterator[Dialogue]:
    for name in ("train", "test"):
        path = files.find(f"restaurant8k/{name}.json", f"restaurant8k/{name}_0.json")
        usable = []
        for number, call in enumerate(files.json(path, list[_Call]) if path else ()):
            text = call.user_input.get("text", "")
            labels = sorted(call.labels, key=lambda label: label.value_span.start_index)
            spans = {label.slot: _span(text, label) for label in labels}
            values = {s: _party(v) if s == "people" else v.strip(" .,?!") for s, v in spans.items()}
            if text.strip() and all(values.values()) and len(values) == len(labels):
                asked = (_QUESTIONS.get(s, "") for s in call.context.get("requestedSlots", ()))
                usable.append((number, text, values, " ".join(dict.fromkeys(asked))))
        # By the text alone, so that a sentence that recurs is never on both sides.
        dev = set(sorted({_digest(text) for _, text, _, _ in usable})[:_DEV_SENTENCES])
        for number, text, values, question in usable:
            split: Split = "test" if name == "test" else "dev" if _digest(text) in dev else "train"
            turns = [Turn("", response=question, is_context=True)] if question else []
            turns.append(_informing(text, RESTAURANT, values))
            yield Dialogue(f"restaurants-{number}", tuple(turns), split)


def _span(text: str, label: _Label) -> str:
    """Many a time's span stops short of its "pm"."""
    start, end = label.value_span.start_index, label.value_span.end_index
    half = re.match(r"(?i) ?[ap]\.?m\b", text[end:]) if label.slot == "time" else None
    return text[start:end] + (half[0] if half else "")


def _party(span: str) -> str:
    """Return "me and my two sons" as `1 + 2`, or "" if it cannot be counted."""
    counts = ["1"] if span.lower().startswith("with ") else []
    for part in filter(None, map(words, re.split(r"(?i),|&|\+|\b(?:and|plus|with)\b", span))):
        numbers = [word for word in part if word.isdecimal()]
        is_pair = not _PAIRS.isdisjoint(part)
        is_plural = part[-1].endswith("s") and not part[-1].endswith("ss")
        if len(numbers) == 1 and not (is_pair or "including" in part):
            counts += numbers
        elif numbers or not _UNCOUNTED.isdisjoint(part) or (is_plural and not is_pair):
            return ""
        else:
            counts.append("2" if is_pair else "1")
    return " + ".join(counts)


def _hotels(files: Files) -> Iterator[Dialogue]:
    paths = files.glob("*hotels/fold*.json")
    requests = (request for path in paths for request in files.json(path, list[_Request]))
    for number, request in enumerate(requests):
        intents, slots, turn = request.intents, request.slots, None
        if intents and not slots and intents <= _NLUPP_COMMANDS.keys():
            line = "; ".join(verb for name, verb in _NLUPP_COMMANDS.items() if name in intents)
            turn = Turn(request.text, meaning=line)
        elif "booking" in intents and intents & {"cancel_close_leave_freeze", "change"}:
            if intents & _NLUPP_QUESTIONS and not slots:
                turn = Turn(request.text, meaning="terms")
        elif slots and slots.keys() <= {*_SLOTS[_HOTEL], "adults", "kids"}:
            values = {s: v.text if "date" in s else str(v.value) for s, v in slots.items()}
            party = [values.pop(slot) for slot in slots if slot in ("adults", "kids")]
            if party:
                values.setdefault("people", " + ".join(party))
            turn = _informing(request.text, _HOTEL, values)
        if turn:
            yield Dialogue(f"hotels-{number}", (turn,), "train", replies_marked=not turn.state)


def _small_talk(files: Files) -> Iterator[Dialogue]:
    path = files.find("clinc150/train-val.json", "data_oos_plus.json")
    if not path:
        return
    listed = files.find("domains.json")
    domains = files.json(listed, dict[str, list[str]]) if listed else {}
    lines = {name: line for d, line in _CLINC_DOMAINS.items() for name in domains.get(d, ())}
    lines |= _CLINC_COMMANDS
    rows = files.json(path, dict[str, list[tuple[str, str]]]).get("train", ())
    for number, (text, intent) in enumerate(rows):
        if intent in lines:
            turns = (Turn(text, meaning=lines[intent]),)
            yield Dialogue(f"clinc-{number}", turns, "train", replies_marked=True)


def _informing(text: str, service: str, values: dict[str, str]) -> Turn:
    meaning = [Item(service, "=", slot, value) for slot, value in values.items()]
    state = dict(values)
    if "people" in state:
        state["people"] = str(sum(map(int, re.findall(r"\d+", state["people"]))))
    line = spell(meaning) if meaning else f"{service}:"
    return Turn(text, state={service: state} if state else {}, meaning=line)


def _digest(text: str) -> bytes:
    return hashlib.blake2b("".join(words(text)).encode(), digest_size=8).digest()
