import os
from pathlib import Path

import pytest
from django.conf import settings
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from dialogue_engine.packs.loading import read_pack
from evaluation.catalog.builtins import install_builtins
from evaluation.catalog.services import model_store

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each file's tests in one process. The stack's share their portals, so they go in two
    halves that keep their order."""
    for item in items:
        folder, name = item.path.parent.name, item.path.stem
        if folder == "stack":
            name = "first" if name < "test_queues" else "second"
        item.add_marker(pytest.mark.xdist_group(f"{folder}-{name}"))


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        install_builtins()


@pytest.fixture(scope="session")
def town():
    return read_pack(settings.FIXTURES_DIR / "packs" / "town")


@pytest.fixture(scope="session")
def shipped():
    return settings.FIXTURES_DIR / "checkpoints" / "default"


@pytest.fixture(scope="session")
def model(shipped):
    return model_store().load(shipped)


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("PORTAL_TEST_DATA"):
        pytest.skip("PORTAL_TEST_DATA does not name a folder with the public corpora")
    return Path(os.environ["PORTAL_TEST_DATA"])


def _tiny(folder, make_model):
    from transformers import AutoTokenizer, set_seed

    set_seed(0)
    make_model().save_pretrained(folder)
    AutoTokenizer.from_pretrained("google/flan-t5-small").save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """A T5 with flan-t5's tokenizer and a few thousand random weights a layer."""
    from transformers import T5Config, T5ForConditionalGeneration

    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    config = T5Config(**sizes, decoder_start_token_id=0)
    return _tiny(tmp_path_factory.mktemp("t5"), lambda: T5ForConditionalGeneration(config))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from transformers import RobertaConfig, RobertaModel

    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    config = RobertaConfig(
        **sizes,
        num_attention_heads=4,
        vocab_size=32128,
        pad_token_id=0,
        max_position_embeddings=514,
    )
    return _tiny(tmp_path_factory.mktemp("roberta"), lambda: RobertaModel(config))
