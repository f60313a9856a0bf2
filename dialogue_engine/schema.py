"""Services, their slots and their intents, in the Schema-Guided Dialogue format."""

from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from dialogue_engine.errors import InputError


class Slot(Struct, frozen=True, omit_defaults=True):
    name: str
    description: str = ""
    is_categorical: bool = False
    possible_values: tuple[str, ...] = ()


class Intent(Struct, frozen=True, omit_defaults=True):
    name: str
    description: str = ""
    is_transactional: bool = False
    required_slots: tuple[str, ...] = ()
    optional_slots: dict[str, str] | tuple[str, ...] = ()


class Service(Struct, frozen=True, omit_defaults=True, dict=True):
    name: str = field(name="service_name")
    slots: tuple[Slot, ...]
    intents: tuple[Intent, ...] = ()
    description: str = ""

    @cached_property
    def slot(self) -> dict[str, Slot]:
        return {slot.name: slot for slot in self.slots}

    @cached_property
    def state_slots(self) -> tuple[str, ...]:
        """The slots that a user can set. The others can only be asked about."""
        used = {s for i in self.intents for s in (*i.required_slots, *i.optional_slots)}
        return tuple(name for name in self.slot if name in used or not self.intents)

    @cached_property
    def search(self) -> Intent | None:
        return next((i for i in self.intents if not i.is_transactional), None)

    @property
    def required_to_search(self) -> tuple[str, ...]:
        return self.search.required_slots if self.search else ()

    @cached_property
    def booking(self) -> Intent | None:
        return next((i for i in self.intents if i.is_transactional), None)


Schema = dict[str, Service]

# SGD's name for the intent of a service that the user has finished with.
NO_INTENT = "NONE"


def settable(schema: Schema) -> tuple[str, ...]:
    """Return the slots that a state can hold, each as in `hotel-area`."""
    return tuple(f"{s.name}-{slot}" for s in schema.values() for slot in s.state_slots)


def make_schema(services: list[Service]) -> Schema:
    """Index services by name, check them, and shorten slot names such as `hotel-area`."""
    schema = {service.name: _without_prefixes(service) for service in services}
    for service in schema.values():
        for intent in service.intents:
            for slot in (*intent.required_slots, *intent.optional_slots):
                if slot not in service.slot:
                    raise InputError(
                        f"the schema's intent {intent.name} uses the slot {slot!r}, "
                        f"which the service {service.name} does not have"
                    )
    return schema


def _without_prefixes(service: Service) -> Service:
    def short(name: str) -> str:
        return name.removeprefix(f"{service.name}-")

    slots = tuple(replace(slot, name=short(slot.name)) for slot in service.slots)
    intents = tuple(
        replace(
            intent,
            required_slots=tuple(map(short, intent.required_slots)),
            optional_slots=tuple(map(short, intent.optional_slots)),
        )
        for intent in service.intents
    )
    return replace(service, slots=slots, intents=intents)
