"""A service's slots by name. A small model copies a name far better than it looks up a number."""

from collections.abc import Mapping
from random import Random

from rapidfuzz import fuzz, process

from dialogue_engine.methods.graddst.numbering import Numbering, plain
from dialogue_engine.schema import Service

_NEAR = 60


class Naming(Numbering):
    """With `names`, as in training, slots go by others than their own."""

    def __init__(
        self, service: Service, shuffle: Random | None = None, names: Mapping[str, str] = {}
    ) -> None:
        super().__init__(service, shuffle)
        self._slot_called: dict[str, str] = {}
        for slot in self.slots:
            label = plain(names.get(slot.name, slot.name).replace(":", " "))
            # A number stands in for a name that the model could not write, or tell from another.
            is_usable = label.isascii() and label[:1].isalpha() and label not in self._slot_called
            self._slot_called[label if is_usable else self.slot_number[slot.name]] = slot.name
        self.label = {name: label for label, name in self._slot_called.items()}

    def slot_called(self, label: str) -> str:
        """Return the slot that a label stands for, even if it was copied badly, or else ""."""
        label = plain(label)
        if label in self._slot_called or not label[:1].isalpha():
            return self._slot_called.get(label, "")
        labels = list(self._slot_called)
        near = process.extractOne(label, labels, scorer=fuzz.WRatio, score_cutoff=_NEAR)
        return self._slot_called[near[0]] if near else ""
