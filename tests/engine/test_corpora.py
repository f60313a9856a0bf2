import copy
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine import files
from dialogue_engine.corpora import read_corpus
from dialogue_engine.dialogue import Goal
from dialogue_engine.errors import InputError
from tests import samples
from tests.samples import write


def read(tmp_path, content, name="corpus"):
    return read_corpus(write(tmp_path / name, content))


def test_data_json(tmp_path):
    corpus = read(tmp_path, samples.multiwoz())
    assert [d.split for d in corpus.dialogues].count("train") == 12
    dialogue = next(d for d in corpus.dialogues if d.id == "TEST1")
    first, second = dialogue.turns
    assert dialogue.split == "test"
    assert dialogue.goals == {"hotel": Goal({"area": "north"}, ("phone",), {"bookpeople": "2"})}
    assert second.state == {
        "hotel": {"area": "north", "pricerange": "cheap|moderate", "bookpeople": "2"},
        "train": {"leaveat": "09:15"},
    }
    assert list(map(str, second.acts)) == ["booking-book(ref)", "general-reqmore"]
    assert first.delexicalised == "Try [name] , on [phone] ."
    assert (first.booked, second.booked) == ((), ("hotel",))
    assert first.user_acts is None and first.type is None
    assert "phone" not in corpus.tables["hotel"][1]


def test_acts_in_a_file_of_their_own(tmp_path):
    dialogue = samples.multiwoz_dialogue()
    for turn in dialogue["log"]:
        turn.pop("dialog_act", None)
    acts = {"A": {"1": {"Hotel-Request": [["Area", "?"]]}, "2": "No Annotation"}}
    content = {"data.json": {"A.json": dialogue, "B.json": dialogue}, "dialogue_acts.json": acts}
    known, unknown = read(tmp_path, content).dialogues
    assert [list(map(str, turn.acts)) for turn in known.turns] == [["hotel-request(area)"], []]
    assert [turn.acts for turn in unknown.turns] == [None, None]


def test_a_dialogue_that_ends_on_the_user_has_an_unknown_last_state(tmp_path):
    dialogue = samples.multiwoz_dialogue()
    dialogue["log"].pop()
    [read_back] = read(tmp_path, {"val.json": {"A": dialogue}}).dialogues
    assert (read_back.split, read_back.turns[-1].state) == ("dev", None)


def test_a_missing_test_list_does_not_put_test_dialogues_in_train(tmp_path):
    content = samples.multiwoz()
    del content["MW/testListFile.json"]
    with pytest.raises(InputError, match="no testListFile"):
        read(tmp_path, content)


def test_multiwoz22(tmp_path):
    [dialogue] = read(tmp_path, samples.multiwoz22()).dialogues
    [turn] = dialogue.turns
    assert (dialogue.id, dialogue.split) == ("PMUL1", "dev")
    assert (turn.state, turn.intents) == ({"hotel": {"bookday": "monday"}}, {"hotel": "Buy"})
    assert list(map(str, turn.user_acts)) == ["hotel-request(phone)"]
    assert turn.delexicalised == "Call [phone]."


def test_chitchat_keeps_the_state_of_the_turn_before(tmp_path):
    [dialogue] = read(tmp_path, samples.fusedchat()).dialogues
    assert [turn.type for turn in dialogue.turns] == ["task", "task", "chitchat"]
    assert dialogue.turns[2].state == dialogue.turns[1].state


def test_sgd(tmp_path):
    corpus = read(tmp_path, samples.sgd())
    last = next(d for d in corpus.dialogues if d.split == "test").turns[-1]
    assert {d.split for d in corpus.dialogues if d.id == "1_00000"} == {"train", "test"}
    assert corpus.seen_services == ("Ferry_1",)
    assert (list(last.state), list(last.intents)) == (["Ferry_1", "Opera_1"], ["Opera_1"])
    assert last.state["Opera_1"]["time"] == "6 pm|six in the evening"


def test_one_sgd_split_is_known_by_its_folder(tmp_path):
    write(tmp_path, samples.sgd())
    assert [d.split for d in read_corpus(tmp_path / "train").dialogues] == ["train"]


def test_unified(tmp_path):
    corpus = read(tmp_path, samples.unified())
    [turn] = corpus.dialogues[0].turns
    assert corpus.schema["cafe"].state_slots == ("pricerange", "area")
    assert (turn.state, turn.delexicalised) == (
        {"cafe": {"pricerange": "cheap"}},
        "Try [name] today.",
    )


@pytest.mark.parametrize("layout", samples.LAYOUTS)
def test_a_zip_from_a_mac_with_marks_reads_like_the_folder(tmp_path, layout):
    texts = {n: c if isinstance(c, str) else json.dumps(c) for n, c in layout().items()}
    saved = {f"Outer/{name}": "\ufeff" + text.replace("\n", "\r\n") for name, text in texts.items()}
    clutter = {f"__MACOSX/{name}": b"\0\5" for name in saved}
    assert read(tmp_path, saved | clutter, "corpus.zip") == read(tmp_path, layout())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"data.json": '{"A": {"log": ['}, r"data\.json: .*truncated"),
        ({"data.json": {"A": {"log": [{"text": 3}]}}}, r"dialogue A: .*log, item 1, text"),
        ({"data.json": b"\xff\xfe{"}, "data.json: "),
        ({"data.json": '{"A":' + "[" * 100_000}, "data.json"),
        ({"data.json": {}}, "no dialogues"),
        ({"a.jsonl": '\n{"dialogue": "a", "utterance": "x", "sate": {}}'}, "line 2: .*sate"),
        ({"a.jsonl": '{"dialogue": "a", "utterance": "x", "turn": 2}'}, "has no turn 1"),
        ({"a.jsonl": '{"dialogue": "a", "utterance": "x", "acts": ["hello"]}'}, "line 1: 'hello'"),
        ({"a.jsonl": '{"dialogue": "a", "utterance": "x"}\n' * 501}, "501 turns"),
        ({"dev/dialogues_001.json": []}, "no schema.json"),
        ({"notes.txt": "hello", "more.txt": ""}, "known layout"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_an_archive_is_never_unpacked(tmp_path):
    content = {f"../../{name}": text for name, text in samples.own().items()}
    inner = tmp_path / "a" / "b"
    inner.mkdir(parents=True)
    assert len(read(inner, content, "corpus.zip").dialogues) == 1
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["corpus.zip"]


def test_an_archive_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, {"data.json": " " * 20_000}, "bomb.zip")


def test_an_archive_that_understates_its_size_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "liar.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.json", " " * 1_000_000)
        archive.getinfo("data.json").file_size = 10
    with pytest.raises(InputError, match="cannot be read"):
        read_corpus(tmp_path / "liar.zip")


_JUNK = st.sampled_from([None, 0, -1, 1.5, "", "x", [], [[]], [None], {}, {"x": None}, True])


@given(st.sampled_from(samples.LAYOUTS[:-1]), st.data())
def test_damage_gives_a_corpus_or_a_clear_error(tmp_path_factory, layout, data):
    content = parent = copy.deepcopy(layout())
    key = data.draw(st.sampled_from(sorted(content)))
    while isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 7)):
        parent = parent[key]
        key = data.draw(
            st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))
        )
    parent[key] = data.draw(_JUNK)
    try:
        assert read(tmp_path_factory.mktemp("damaged"), content).dialogues
    except InputError as error:
        assert len(str(error)) > 10
