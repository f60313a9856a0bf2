"""A pack's optional `settings.json`: how its slots are searched and spoken of."""

from typing import Literal

from msgspec import Struct

# One phrase with {} for the value, or a phrase for each value.
Phrase = str | dict[str, str]


class SlotSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    label: str = ""
    # A "place" is any name in the pack's tables; a "stop" is one end of a journey in this table.
    kind: Literal["text", "time", "date", "number", "place", "stop"] = "text"
    # A "lower" bound matches rows at or above the wish, an "upper" one at or below it.
    bound: Literal["lower", "upper"] | None = None
    # A time before this one is taken for the afternoon, unless the user says that it is morning.
    usual_from: str = ""
    # A noun phrase is built as: a <before> <noun> <after>. With `is_noun`, the value is the noun.
    before: Phrase = ""
    after: Phrase = ""
    is_noun: bool = False
    # How the user's wish reads, where that differs from the row's fact.
    wish: Phrase = ""
    ask: str = ""
    # Said when the question has to be asked again.
    hint: str = ""
    answer: Phrase = ""
    # How the table's values are spelt in a response.
    say: dict[str, str] = {}
    case: Literal["as is", "title", "upper"] = "as is"
    # A service without a table gives each booking one of these values.
    assign: tuple[str, ...] = ()


class ServiceSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    noun: str = ""
    plural: str = ""
    # The column that identifies a row to the user.
    key: str = ""
    # The slots that an offer states, and those worth asking about to narrow the choice.
    describe: tuple[str, ...] = ()
    narrow: tuple[str, ...] = ()
    # A search or a booking needs one of these slots, such as a time to leave or to arrive.
    one_of: tuple[str, ...] = ()
    # The slot that says how much of a row's `capacity` a booking takes, and the slots that
    # tell one sitting from another.
    party: str = ""
    sitting: tuple[str, ...] = ()
    # The slot that says for how many sittings in a row a booking lasts, such as nights.
    length: str = ""
    slots: dict[str, SlotSettings] = {}


class Settings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    title: str = ""
    about: str = ""
    openers: tuple[str, ...] = ()
    services: dict[str, ServiceSettings] = {}


class Wording(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A pack's optional `wording.json`: more ways that users put things."""

    # Other words for a value. Trackers and simulated users both know them.
    synonyms: dict[str, list[str]] = {}
    # What users call a service, and how they bring up a service or a `slot=value`.
    nouns: dict[str, list[str]] = {}
    opens: dict[str, list[str]] = {}
    # By `slot`, `service.slot` or `slot=value`: a wish, a fact's name, and a question about it.
    says: dict[str, list[str]] = {}
    facts: dict[str, list[str]] = {}
    asks: dict[str, list[str]] = {}
