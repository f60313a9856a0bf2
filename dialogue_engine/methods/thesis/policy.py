"""The thesis's two policies (Šafář 2023, 3.2). Both choose acts without values.

in          Generate actions [state] ... [context] ... [user] ... [database] hotel - 3
generative  booking - request(bookday); hotel - inform(area), inform(name)
classifier  booking-request(bookday); hotel-inform(area); hotel-inform(name)
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.errors import InputError
from dialogue_engine.methods.thesis.tracker import write_segments
from dialogue_engine.packs.pack import Pack
from dialogue_engine.values import unmarked


def write_classifier_input(context: Context, pack: Pack) -> str:
    counts = sorted((lookup.service, lookup.count) for lookup in context.turn.lookups)
    database = "; ".join(f"{service} - {count}" for service, count in counts)
    return f"{write_segments(context.turn, context)} [database] {database}"


def write_generative_input(context: Context, pack: Pack) -> str:
    return f"Generate actions {write_classifier_input(context, pack)}"


def write_tagger_input(context: Context, pack: Pack) -> str:
    """The tagger labels a response that it is shown, for corpora whose acts are unknown."""
    topic = " ".join(context.topics())
    said, replied = (
        unmarked(t or "", "[]") for t in (context.turn.utterance, context.turn.response)
    )
    return f"Tag actions [topic] {topic} [user] {said} [system] {replied}"


def write_list(names: Iterable[str]) -> str:
    return "; ".join(sorted(names))


def write_grouped(names: Iterable[str]) -> str:
    parts = (name.partition("-") for name in sorted(names))
    return "; ".join(
        f"{service} - {', '.join(rest for _, _, rest in group)}"
        for service, group in groupby(parts, lambda part: part[0])
    )


def read_acts(output: str) -> tuple[Act, ...]:
    """Read either form. What is not an act is dropped."""
    acts = []
    for section in output.split(";"):
        service, _, listed = section.partition("-")
        for rest in listed.split(","):
            with suppress(InputError):
                acts.append(Act.parse(f"{service.strip()}-{rest.strip()}"))
    return tuple(dict.fromkeys(acts))


def read_output(context: Context, output: str, pack: Pack) -> Context:
    return context.having(chosen=read_acts(output))
