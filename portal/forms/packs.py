"""Uploading a spreadsheet, and changing how it is read."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from django import forms
from msgspec.structs import replace

from dialogue_engine.errors import InputError
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.packs.sheets.drafting import DETAILS
from dialogue_engine.packs.sheets.summary import (
    KINDS,
    MOST_SHOWN,
    Choices,
    TableChoices,
    TableSummary,
)
from evaluation.catalog import packs
from evaluation.catalog.models import PackDraft
from portal.files import located

_FIRST_ROWS = 5
_MOST_KEPT = 50
_OPTIONS = ("noun", "asks", "is_one_off", "kept")


class UploadForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="What commands and addresses call it.")
    file = forms.FileField(
        label="Spreadsheet",
        help_text="Excel, CSV or JSON, with a row for each thing that you offer. "
        "Or a zip with schema.json and a table for each service.",
    )
    replace = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        try:
            self.draft = packs.new_draft(*located(given["file"]), given["name"], given["replace"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class Sheet(NamedTuple):
    """One table's part of the preview."""

    summary: TableSummary
    plural: str
    headings: list[str]
    rows: list[list[str]]
    options: list[Any]
    # Each column with the fields of its kind and its unit, and each skipped row with its box.
    columns: list[tuple[Any, Any, Any]]
    skipped: list[tuple[Any, Any]]


class ChoicesForm(forms.Form):
    """Only what the owner changes becomes a choice, so the rest is inferred anew next time."""

    title = forms.CharField(
        required=False, max_length=100, help_text="Shown above the chat, as your business's name."
    )
    time_zone = forms.ChoiceField(help_text="Where “tomorrow” is counted.")
    currency = forms.CharField(
        required=False, max_length=5, help_text="For prices that have no sign."
    )
    dates = forms.ChoiceField(
        label="03/04 means",
        required=False,
        choices=[
            ("", "As the sheet suggests"),
            ("day-first", "3 April"),
            ("month-first", "4 March"),
        ],
    )
    decimals = forms.ChoiceField(
        label="Decimal sign",
        required=False,
        choices=[("", "As the sheet suggests"), ("point", "1,250.50"), ("comma", "1.250,50")],
    )

    def __init__(self, draft: PackDraft, data: Any = None) -> None:
        self._draft, self._pack = draft, draft.trial.load()
        initial = {name: getattr(draft.choices, name) for name in self.base_fields}
        super().__init__(data, initial=initial | {"time_zone": self._pack.settings.time_zone})
        zones = sorted(zone for zone in available_timezones() if "/" in zone)
        own = dict.fromkeys(["UTC", self._pack.settings.time_zone, *zones])
        self.fields["time_zone"].choices = [(zone, zone) for zone in own]  # type: ignore[attr-defined]
        for at, table in enumerate(draft.summary.tables):
            if table.sheet is not None:
                self._add_fields(f"t{at}", table)

    def general(self) -> list[Any]:
        return [self[name] for name in self.base_fields]

    def sheets(self) -> Iterator[Sheet]:
        for at, table in enumerate(self._draft.summary.tables):
            slots = self._pack.columns.get(table.service, ())
            rows = self._pack.tables.get(table.service, [])[:_FIRST_ROWS]
            phrases = Phrases(self._pack, table.service)
            options = (self._field(f"t{at}-{name}") for name in _OPTIONS)
            yield Sheet(
                table,
                phrases.plural,
                [phrases.label(slot) for slot in slots],
                [[phrases.value(slot, row.get(slot, "")) for slot in slots] for row in rows],
                [field for field in options if field is not None],
                [
                    (column, self._field(f"t{at}-kind{n}"), self._field(f"t{at}-unit{n}"))
                    for n, column in enumerate(table.columns)
                ],
                [
                    (each, self._field(f"t{at}-keep{n}"))
                    for n, each in enumerate(table.skipped[:MOST_SHOWN])
                ],
            )

    def choices(self) -> Choices:
        tables = {
            table.sheet: self._table_choices(f"t{at}", table)
            for at, table in enumerate(self._draft.summary.tables)
            if table.sheet is not None
        }
        return Choices(tables, **{name: self.cleaned_data[name] for name in self.base_fields})

    def _field(self, name: str) -> Any:
        return self[name] if name in self.fields else None

    def _chosen(self, table: TableSummary) -> TableChoices:
        chosen: TableChoices = self._draft.choices.tables.get(table.sheet, TableChoices())
        return chosen

    def _add_fields(self, prefix: str, table: TableSummary) -> None:
        chosen, fields = self._chosen(table), self.fields
        fields[f"{prefix}-noun"] = forms.CharField(
            label="Each row is a", max_length=40, initial=table.noun
        )
        columns = self._pack.columns[table.service]
        fields[f"{prefix}-asks"] = forms.MultipleChoiceField(
            label="Before it books, the bot asks for",
            required=False,
            choices=[(slot, slot) for slot in DETAILS if slot not in columns],
            initial=list(chosen.asks),
            widget=forms.CheckboxSelectMultiple,
        )
        fields[f"{prefix}-is_one_off"] = forms.BooleanField(
            label="There is only one of each, so a booking takes it off sale",
            required=False,
            initial=self._pack.service(table.service).is_one_off,
        )
        for n, column in enumerate(table.columns):
            label = {"aria-label": f"Kind of {column.heading}"}
            fields[f"{prefix}-kind{n}"] = forms.ChoiceField(
                choices=list(KINDS.items()), initial=column.kind, widget=forms.Select(label)
            )
            if column.kind in ("number", "money"):
                widget = forms.TextInput({"aria-label": f"Unit of {column.heading}"})
                fields[f"{prefix}-unit{n}"] = forms.CharField(
                    required=False, max_length=20, initial=column.unit, widget=widget
                )
        for n, each in enumerate(table.skipped[:_MOST_KEPT]):
            if each.can_keep:
                box = forms.CheckboxInput({"aria-label": f"Keep row {each.row}"})
                fields[f"{prefix}-keep{n}"] = forms.BooleanField(required=False, widget=box)
        if chosen.kept:
            fields[f"{prefix}-kept"] = forms.MultipleChoiceField(
                label="Kept as rows",
                required=False,
                choices=[(text, text) for text in chosen.kept],
                initial=list(chosen.kept),
                widget=forms.CheckboxSelectMultiple,
            )

    def _table_choices(self, prefix: str, table: TableSummary) -> TableChoices:
        changed = {
            name.removeprefix(f"{prefix}-"): self.cleaned_data[name]
            for name in self.changed_data
            if name.startswith(f"{prefix}-")
        }
        old = self._chosen(table)
        kinds, units = dict(old.kinds), dict(old.units)
        is_renamed = any(changed.get(f"kind{n}") == "name" for n in range(len(table.columns)))
        for n, column in enumerate(table.columns):
            # What is left as "name" stays part of the name, beside the column that is added to it.
            if f"kind{n}" in changed or (is_renamed and column.kind == "name"):
                kinds[column.heading] = changed.get(f"kind{n}", "name")
                units.pop(column.heading, None)
            elif f"unit{n}" in changed:
                units[column.heading] = changed[f"unit{n}"]
        kept = [each.text for n, each in enumerate(table.skipped) if changed.get(f"keep{n}")]
        return replace(
            old,
            noun=changed.get("noun", old.noun),
            kinds=kinds,
            units=units,
            asks=tuple(changed.get("asks", old.asks)),
            is_one_off=changed.get("is_one_off", old.is_one_off),
            kept=(*changed.get("kept", old.kept), *kept),
        )
