"""What is imported is stored whole, and what is exported is written whole or not at all."""

import csv
import errno
import io
import shutil

import openpyxl
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from dialogue_engine.backends.checkpoint import Card, write_card
from dialogue_engine.errors import InputError
from evaluation.catalog.models import Corpus
from evaluation.catalog.outside import add_outside_checkpoint, store_pointed_models
from evaluation.catalog.services import checkpoint_home, model_store, register_checkpoint
from evaluation.outputs import write_output
from evaluation.reports import workbook
from evaluation.reports.sheets import write_rows
from evaluation.reports.workbook import write_book
from evaluation.runs.models import Run
from tests import samples

AWKWARD = st.text(min_size=1) | st.sampled_from(["=1+1", " <&> ", "_x0041_", "a\r\nb\x00", "007"])


def fill_the_disk(file):
    file.write(b"half")
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "corpus.jsonl").write_text("good")
    with pytest.raises(InputError, match="No space left"):
        write_output(path, fill_the_disk)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["good"]


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_output(link, lambda file: file.write(b"new"))
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_imported_model_outlives_its_folder(tiny_backbone, tmp_path):
    source = shutil.copytree(tiny_backbone, tmp_path / "theirs")
    checkpoint = add_outside_checkpoint("whole", "gradres", str(source))
    shutil.rmtree(source)
    assert len(model_store().load(checkpoint.weights)(["hello"])) == 1


def test_a_model_that_was_only_pointed_to_is_copied_in(tiny_backbone):
    (folder := checkpoint_home("pointer")).mkdir(parents=True)
    write_card(folder, Card("gradres", str(tiny_backbone)))
    digest = register_checkpoint("pointer", folder).digest
    store_pointed_models()
    assert (folder / "model.safetensors").is_file()
    assert register_checkpoint("pointer", folder).digest == digest


@pytest.mark.parametrize("text", ["=1+1", "\n=1+1", " \u00a0@x", "\r\n-1", "\uff1d1", "\tx"])
def test_no_text_in_a_csv_file_can_be_a_formula(text):
    write_rows([(text, "a=b", -1)], file := io.BytesIO())
    lines = io.StringIO(file.getvalue().decode("utf-8-sig"), newline="")
    assert list(csv.reader(lines)) == [[f"'{text}", "a=b", "-1"]]


@pytest.mark.parametrize("text", ["ab" * 20_000, "\N{CACTUS}" * 20_000], ids=["plain", "emoji"])
def test_a_text_too_long_for_excel_goes_on_in_another_sheet(text):
    write_book({"Turns": iter([("said",), (text,), ("x" * 32_767,)])}, file := io.BytesIO())
    book = openpyxl.load_workbook(file)
    start, _, note = book["Turns"]["A2"].value.partition(" [")
    rests = list(book["Long cells"].values)[1:]
    assert "continued" in note and {row[:3] for row in rests} == {("Turns", 2, "said")}
    assert start + "".join(row[3] for row in rests) == text
    assert len(book["Turns"]["A3"].value) == 32_767


def test_neither_the_built_in_corpus_nor_a_borrowed_one_can_be_deleted(researcher, run, imported):
    borrowed = imported(samples.sgd)
    Run.objects.update(wording=borrowed)
    for corpus in (Corpus.named("town"), borrowed):
        selected = {"action": "delete_selected", "_selected_action": corpus.pk, "post": "yes"}
        page = researcher.post(reverse("admin:catalog_corpus_changelist"), selected)
        assert "protected" in page.text and Corpus.objects.filter(pk=corpus.pk).exists()


@given(st.lists(st.none() | st.booleans() | st.integers(-9999, 9999) | AWKWARD, max_size=4))
def test_any_row_comes_back_from_excel_as_it_was(some):
    cells = [*some, *[None] * (29 - len(some)), 0.25]  # Past column Z
    write_book({"A & B": iter([list(map(str, range(30))), cells])}, file := io.BytesIO())
    _, found = openpyxl.load_workbook(file)["A & B"].values
    found = [unescape(cell) if isinstance(cell, str) else cell for cell in found]
    assert list(map(repr, found)) == list(map(repr, cells))


def test_more_rows_than_a_sheet_holds_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "_SHEET_ROWS", 2)
    write_book({"Turns": iter([("n",), *((n,) for n in range(4))])}, file := io.BytesIO())
    assert {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file)} == {
        "Turns": [("n",), (0,), (1,)],
        "Turns 2": [("n",), (2,), (3,)],
    }
