"""The phrases that a column gets from its kind, so that a sheet needs no settings to be spoken."""

import re
from collections.abc import Sequence
from typing import Any

from inflection import singularize

from dialogue_engine.language import units
from dialogue_engine.packs.phrases import article, capitalised
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.stock import PLACES
from dialogue_engine.packs.topics import Topic, topic_of

Fields = dict[str, Any]

_AFTER = {
    Topic.SIZE: "in size {}",
    Topic.LIGHT: "for {}",
    Topic.PLACE: "in {}",
    Topic.PERSON: "with {}",
    Topic.AUTHOR: "by {}",
    Topic.BRAND: "from {}",
    Topic.ROOM: "in {}",
}
_BEFORE = (Topic.COLOUR, Topic.YEAR, Topic.LEVEL, Topic.QUALITY, Topic.TYPE, Topic.ORIGIN)
_ANY_GOODS = ("item", "product")
_ADJECTIVE = re.compile(
    r"(ed|ic|al|an|ble|ive|ous|less|proof|free|friendly|green|door|hardy|spicy|new|used|veggie)$"
)
_COUNTABLE = re.compile(
    r"\b(tub|pool|garden|view|balcony|garage|lift|kitchen|sauna|bar|stove|burner|shower|cabin)$"
)
_WELCOMED = re.compile(r"(dogs?|pets?|children|kids)( allowed| welcome| ok)?")


def of_column(
    kind: Kind, label: str, unit: str, values: Sequence[str], noun: str, names: Sequence[str]
) -> Fields:
    """Return a column's phrases. `values` and `names` are samples of its cells and of the names."""
    match kind:
        case "category" | "text":
            return _of_category(label, values, noun, names)
        case "money":
            return _of_money(label)
        case "number":
            return _of_number(label, unit)
        case "switch":
            return of_switch(label)
        case "date" | "weekday" | "time":
            return _of_calendar(kind, label)
        case "list":
            is_owned = re.search("features|extras|amenities|facilities|toppings", label)
            verb = "are" if singularize(label) != label else "is"
            after = "with {}" if is_owned else f"({label}: {{}})"
            case = "lower" if any(map(str.islower, values)) else "as is"
            return {"after": after, "answer": f"Its {label} {verb} {{}}.", "case": case}
        case "stock":
            things = " {place/places}" if unit == PLACES else ""
            return {
                "answer": f"There {{is/are}} {{}}{things} left.",
                "after": f"with {{}}{things} left",
            }
        case "availability":
            return {"answer": "It is {}.", "after": "({})"}
        case "description":
            is_note = not re.search("description|about|summary|blurb", label)
            answer = f"{capitalised(label)}: {{}}." if is_note else "{}."
            return {"answer": answer, "after": f"({label}: {{}})", "wish": "with {}"}
    return {}


def of_switch(label: str) -> Fields:
    verb, what = re.fullmatch(r"(?:(is|has|offers|serves|with) )?(.+)", label).groups()  # type: ignore[union-attr]

    def by_value(on: str, off: str) -> dict[str, str]:
        return {"yes": on, "true": on, "no": off, "false": off}

    placed: Fields
    if welcomed := _WELCOMED.fullmatch(what):
        who = welcomed[1] + ("s" if welcomed[1] in ("dog", "pet") else "")
        answer = by_value(f"It allows {who}.", f"It does not allow {who}.")
        placed = {"after": by_value(f"with {who} allowed", f"where {who} are not allowed")}
        placed["ask"] = f"Should it allow {who}?"
    elif verb == "is" or (not verb and _ADJECTIVE.search(what) and " inclu" not in what):
        answer = by_value(f"It is {what}.", f"It is not {what}.")
        placed = {"before": by_value(what, f"non-{what}"), "ask": f"Should it be {what}?"}
    else:
        answer = by_value(f"{capitalised(what)}: yes.", f"{capitalised(what)}: no.")
        one = f"{article(what)} {what}" if _COUNTABLE.search(what) else what
        verb = verb or one != what
        answer = by_value(f"It has {one}.", f"It has no {what}.") if verb else answer
        placed = {"after": by_value(f"with {one}", f"without {one}")}
        placed["ask"] = f"Would you like it with {one}?"
    return {"label": what, "answer": answer, **placed}


def _of_category(label: str, values: Sequence[str], noun: str, names: Sequence[str]) -> Fields:
    topic = topic_of(label)
    is_common = topic in _BEFORE or topic == Topic.LIGHT or any(map(str.islower, values))
    fields: Fields = {"case": "lower" if is_common and not topic.is_proper else "as is"}
    if topic == Topic.TYPE:
        kinds = {value.lower() for value in values}
        heads = {word for name in names for word in name.lower().split()[-1:]}
        if not all(re.fullmatch(r"[^\W\d]+([ -][^\W\d]+)?", kind) for kind in kinds):
            return fields | {"after": f"({label}: {{}})"}
        are_things = 2 * sum(singularize(k) != k or k in heads for k in kinds) >= len(kinds)
        if are_things or label in ("species", "breed"):
            return fields | {"is_noun": True}
        if noun in _ANY_GOODS:
            return fields | {"after": "in the {} range"}
    if topic == Topic.LEVEL and not all(value[0].isalpha() for value in values):
        return fields | {"after": f"at {label} {{}}"}
    if topic in _BEFORE:
        return fields | {"before": "{}"}
    if topic == Topic.SIZE and label != "size":
        return fields | {"after": f"in {label} {{}}"}
    if topic == Topic.PERSON:
        fields |= {"answer": "It is with {}.", "ask": "Who would you like it with?"}
    return fields | {"after": _AFTER.get(topic, f"({label}: {{}})")}


def _of_money(label: str) -> Fields:
    fields: Fields = {"bound": "upper"}
    if own := re.fullmatch(r"(?:price|cost|fee|fare|rate|rent)( per \w+)?", label):
        per = own[1] or ""
        return fields | {"after": f"at {{}}{per}", "wish": f"for at most {{}}{per}"}
    if re.search(r"\b(pcm|monthly|per month)\b", label) and "deposit" not in label:
        phrases = {"after": "at {} a month", "wish": "for at most {} a month"}
        return fields | phrases | {"answer": "It is {} a month."}
    a_label = f"{article(label)} {label}"
    return fields | {"after": f"with {a_label} of {{}}", "wish": f"with {a_label} of at most {{}}"}


def _of_number(label: str, unit: str) -> Fields:
    topic = topic_of(label)
    if topic in (Topic.YEAR, Topic.SIZE):
        return {"before": "{}"}
    if topic == Topic.PARTY:
        verb = "sleeps" if label in ("sleeps", "berth", "berths") else "takes"
        phrases = {"after": "for {} {person/people}", "wish": "for at least {} {person/people}"}
        return phrases | {"answer": f"It {verb} {{}}.", "bound": "lower", "label": "capacity"}
    if topic == Topic.MILEAGE:
        return {"after": "with {}", "answer": "It has done {}."}
    if units.converted(1, units.named(unit), "minutes") and topic in (Topic.DURATION, Topic.WHEN):
        return {"after": "lasting {}", "answer": "It lasts {}."}
    things = re.sub(r"^(number of|no of|num) ", "", label)
    if not unit and singularize(things) != things:
        counted = f"{{}} {{{singularize(things)}/{things}}}"
        is_stay = topic == Topic.DURATION
        return {
            "after": f"{'for' if is_stay else 'with'} {counted}",
            "answer": f"It {'is for' if is_stay else 'has'} {counted}.",
            "ask": f"How many {things} would you like?",
            "label": f"number of {things}",
        }
    return {"after": f"with {article(label)} {label} of {{}}"}


def _of_calendar(kind: Kind, label: str) -> Fields:
    preposition = "at" if kind == "time" else "on"
    if re.match("end|finish|until", label):
        return {"after": "until {}", "answer": f"It ends {preposition} {{}}."}
    if topic_of(label) != Topic.WHEN and kind != "weekday":
        return {"after": f"({label}: {{}})", "answer": f"{capitalised(label)}: {{}}."}
    verb = (
        "arriving " if "arriv" in label else "leaving " if re.search("depart|leav", label) else ""
    )
    name = {"time": "time", "date": "date", "weekday": "day"}[kind]
    return {
        "after": f"{verb}{preposition} {{}}",
        "answer": "" if verb else f"It is {preposition} {{}}.",
        "ask": f"Which {name} would you like?",
        "label": {"arriving ": "arrival ", "leaving ": "departure "}.get(verb, "") + name,
    }
