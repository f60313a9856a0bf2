"""A pack's optional `settings.json`: how its slots are searched and spoken of."""

from typing import Literal

from msgspec import Struct

# One phrase with {} for the value, or a phrase for each value.
Phrase = str | dict[str, str]
# What a slot holds. docs/packs.md explains each.
Kind = Literal[
    "text",
    "name",
    "category",
    "list",
    "switch",
    "number",
    "money",
    "date",
    "time",
    "weekday",
    "stock",
    "availability",
    "description",
    "bookkeeping",
    "place",
    "stop",
]


class SlotSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    label: str = ""
    kind: Kind = "text"
    # A number's unit, such as "miles", or the sign of a sum of money.
    unit: str = ""
    # The limits of a number that a booking gives, and the hours of a time, as in "12:00-22:30".
    least: int | None = None
    most: int | None = None
    hours: tuple[str, ...] = ()
    # What a booking has, and reads back, where the user has not said.
    usual: str = ""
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
    case: Literal["as is", "title", "upper", "lower"] = "as is"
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
    # Whether each row is a single thing, such as a used car, which one booking takes.
    is_one_off: bool = False
    # The column of dates after which a row is no longer offered.
    expires: str = ""
    # Whether a row's name takes "the", as a car's does.
    takes_article: bool = False
    slots: dict[str, SlotSettings] = {}


class Settings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    title: str = ""
    about: str = ""
    openers: tuple[str, ...] = ()
    # Where "tomorrow" is counted, as in "Europe/London".
    time_zone: str = "UTC"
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
