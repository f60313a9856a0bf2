"""What is imported is stored whole, and what is exported is written whole or not at all."""

import errno
import shutil

import pytest

from dialogue_engine.backends.checkpoint import Card, write_card
from dialogue_engine.errors import InputError
from evaluation.catalog.outside import add_outside_checkpoint, store_pointed_models
from evaluation.catalog.services import checkpoint_home, model_store, register_checkpoint
from evaluation.outputs import write_output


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
