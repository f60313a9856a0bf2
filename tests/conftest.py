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


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """A T5 with flan-t5's tokenizer and a few thousand random weights a layer."""
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration, set_seed

    folder = tmp_path_factory.mktemp("tiny")
    set_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    config = T5Config(**sizes, decoder_start_token_id=0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained("google/flan-t5-small").save_pretrained(folder)
    return folder
