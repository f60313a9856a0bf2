import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dialogue_engine.corpora import fetch, read_corpus
from dialogue_engine.errors import InputError
from tests import samples


@pytest.fixture
def host(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_official_zip_by_name(tmp_path, host):
    folder = tmp_path / "smartyfh/MultiWOZ2.4/6807c1d85f547fcaae10494d26991d2d37c90a63/data"
    folder.mkdir(parents=True)
    samples.write(folder / "MULTIWOZ2.4.zip", samples.multiwoz())
    with fetch.fetched("multiwoz24", host) as path:
        assert len(read_corpus(path).dialogues) == 15
    assert not path.exists()


def test_an_official_corpus_of_many_files(tmp_path, host):
    commit, paths = fetch.OFFICIAL["sgd"]
    samples.write(tmp_path / commit, dict.fromkeys(paths, "[]") | samples.sgd())
    with fetch.fetched("sgd", host) as path:
        assert {dialogue.split for dialogue in read_corpus(path).dialogues} == {"train", "test"}


def test_by_url(tmp_path, host):
    samples.write(tmp_path, samples.own())
    with fetch.fetched(f"{host}/own.jsonl?download=1") as path:
        assert read_corpus(path).layout == "JSON Lines"


def test_a_missing_file_names_its_address(host):
    with pytest.raises(InputError, match=r"ConvLab-3/.*404"), fetch.fetched("camrest", host):
        pass


def test_a_download_over_the_limit_is_refused(tmp_path, host, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_BYTES", 10)
    samples.write(tmp_path, samples.own())
    with pytest.raises(InputError, match="limit"), fetch.fetched(f"{host}/own.jsonl"):
        pass
