import pytest
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.catalog.builtins import install_builtins
from evaluation.catalog.models import Checkpoint, Corpus, Installed, Pack, System
from evaluation.conversations.services import start_chat
from evaluation.training import services, work
from evaluation.training.material import gather
from evaluation.training.models import Training
from evaluation.training.options import Options
from tests.site.conftest import answered


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_a_classifier_from_the_admin_to_a_chat(researcher, tiny_encoder):
    url = reverse("admin:training_training_add")
    usual = {field.name: field.value() for field in researcher.get(url).context["adminform"].form}
    asked = {"name": "mine", "method": "thesis-classifier", "corpus": [Corpus.named("town").pk]}
    asked |= {"backbone": tiny_encoder, "steps": 4, "dev": Corpus.named("town").pk}
    page = researcher.post(url, {k: v for k, v in (usual | asked).items() if v is not None}).url
    assert "Waiting for a train worker" in researcher.get(page).text
    work.work_on(Training.named("mine"))
    assert "<polyline" in researcher.get(page).text and "Chat with it" in researcher.get(page).text
    card = Checkpoint.named("mine").card
    assert "general-reqmore" in card.labels and "action_f1_weighted on town" in next(
        iter(card.dev_scores)
    )
    turn = answered(start_chat(System.named("mine"), Pack.named("town")), "I want Thai food")
    assert "model was overruled" in researcher.get(reverse("inspector", args=[turn.pk])).text


def test_a_cancelled_training_stops_and_can_be_resumed(researcher, tiny_backbone, monkeypatch):
    options = Options("gradres", ("town",), str(tiny_backbone), steps=3)
    training = services.plan_training("mine", options)
    page = reverse("training", args=[training.pk])

    def cancelled_meanwhile(options):
        researcher.post(page, {"cancel": ""})
        return gather(options)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="cancelled"):
        patch.setattr(work, "gather", cancelled_meanwhile)
        work.work_on(training)
    assert Training.named("mine").status == "cancelled"
    researcher.post(page)
    work.work_on(training)
    assert System.named("mine").responder == Checkpoint.named("mine")


def test_held_out_dialogues_are_left_out(multiwoz):
    assert len(gather(Options("tracker", ("multiwoz",))).fingerprints()) == 12
    assert not gather(Options("tracker", ("multiwoz",), hold_out="multiwoz")).fingerprints()


def test_a_folder_without_safetensors_is_refused(researcher, tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    fields = {"name": "theirs", "method": "tracker", "source": tmp_path}
    assert (
        "no .safetensors" in researcher.post(reverse("admin:catalog_checkpoint_add"), fields).text
    )


def test_a_checkpoint_keeps_its_name_when_a_new_version_ships_one_of_that_name(db):
    own = Checkpoint.named("gradres")
    Checkpoint.objects.filter(pk=own.pk).update(is_built_in=False)
    System.named("gradbot").delete()
    Installed.objects.all().delete()
    install_builtins()
    assert Checkpoint.named("gradres").pk == own.pk
    assert System.named("gradbot").responder == Checkpoint.named("gradres-built-in")
