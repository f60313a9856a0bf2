"""Tiny invented corpora, in each layout that users bring."""

import json
import zipfile


def write(folder, files):
    """Write `files` into a folder, or a zip if the name says so. Anything but text is JSON."""
    texts = {n: c if isinstance(c, str | bytes) else json.dumps(c) for n, c in files.items()}
    if folder.suffix == ".zip":
        with zipfile.ZipFile(folder, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in texts.items():
                archive.writestr(name, text)
        return folder
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def json_lines(*lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def _metadata(booked=(), **book):
    semi = {"area": "North", "pricerange": "cheap|moderate", "name": "not mentioned"}
    return {
        "hotel": {"semi": semi, "book": {"booked": list(booked), **book}},
        "train": {"semi": {"leaveAt": "9:15" if book else ""}, "book": {"booked": []}},
        "hospital": {"semi": {"department": "eyes"}, "book": {"booked": []}},
    }


def multiwoz_dialogue(opening="I want a cheap hotel in the north."):
    return {
        "goal": {
            "hotel": {
                "info": {"area": "north"},
                "reqt": ["phone"],
                "book": {"people": "2", "invalid": False},
            },
            "taxi": {},
            "message": ["Find a hotel."],
        },
        "log": [
            {"text": opening, "metadata": {}},
            {
                "text": "Try Elm Lodge , on 555 0100 .",
                "metadata": _metadata(),
                "dialog_act": {"Hotel-Inform": [["Name", "Elm Lodge"], ["Phone", "555 0100"]]},
                "span_info": [
                    ["Hotel-Inform", "Name", "Elm Lodge", 1, 2],
                    ["Hotel-Inform", "Phone", "555 0100", 5, 6],
                ],
            },
            {"text": "Book it for 2, and a train after 9:15.", "metadata": {}},
            {
                "text": "Your reference is AB12 .",
                "metadata": _metadata([{"reference": "AB12"}], people="2"),
                "dialog_act": {
                    "Booking-Book": [["Ref", "AB12"]],
                    "general-reqmore": [["none", "none"]],
                },
                "span_info": [["Booking-Book", "Ref", "AB12", 3, 3]],
            },
        ],
    }


def multiwoz():
    ids = [f"SNG{n}.json" for n in range(12)] + ["DEV1.json", "TEST1.json", "TEST2.json"]
    return {
        "MW/data.json": {
            key: multiwoz_dialogue(f"A cheap hotel in the north, {key}.") for key in ids
        },
        "MW/valListFile.json": "DEV1.json\nABSENT.json\n",
        "MW/testListFile.json": "TEST1.json\nTEST2.json\n",
        "MW/hotel_db.json": [
            {"name": "elm lodge", "area": "north", "pricerange": "cheap", "phone": "555 0100"},
            {"name": "ash house", "area": "south", "pricerange": "cheap", "phone": "?"},
        ],
        "MW/taxi_db.json": "[not a table",
    }


def sgd_schema(name):
    return {
        "service_name": name,
        "slots": [
            {"name": "time", "is_categorical": False},
            {"name": "seats", "is_categorical": True, "possible_values": ["1", "2"]},
            {"name": "price", "is_categorical": False},
        ],
        "intents": [{"name": "Buy", "is_transactional": True, "required_slots": ["time", "seats"]}],
    }


def sgd_user(service, slots, requested=(), text="Two seats at 6 pm."):
    state = {"active_intent": "Buy", "requested_slots": list(requested), "slot_values": slots}
    frame = {"service": service, "state": state, "actions": [], "slots": []}
    return {"speaker": "USER", "utterance": text, "frames": [frame]}


def sgd_dialogue(key, *services):
    turns = []
    for service in services:
        frame = {
            "service": service,
            "actions": [{"act": "INFORM", "slot": "price", "values": ["$9"]}],
            "slots": [{"slot": "price", "start": 9, "exclusive_end": 11}],
        }
        turns += [
            sgd_user(service, {"time": ["6 pm", "six in the evening"], "seats": ["2"]}, ["price"]),
            {"speaker": "SYSTEM", "utterance": "It costs $9 for each seat.", "frames": [frame]},
        ]
    return {"dialogue_id": key, "services": list(services), "turns": turns}


def sgd():
    return {
        "train/schema.json": [sgd_schema("Ferry_1")],
        "train/dialogues_001.json": [sgd_dialogue("1_00000", "Ferry_1")],
        "test/schema.json": [sgd_schema("Ferry_1"), sgd_schema("Opera_1")],
        "test/dialogues_001.json": [sgd_dialogue("1_00000", "Ferry_1", "Opera_1")],
    }


def multiwoz22():
    names = ("attraction", "hotel", "restaurant", "taxi", "train")
    user = sgd_user("hotel", {"hotel-bookday": ["Monday"]}, ["hotel-phone"])
    user["frames"].append({"service": "taxi", "state": {"active_intent": "NONE"}})
    system = {"speaker": "SYSTEM", "utterance": "Call 555 0100.", "frames": []}
    acts = {
        "dialog_act": {"Hotel-Inform": [["phone", "555 0100"]]},
        "span_info": [["Hotel-Inform", "phone", "555 0100", 5, 13]],
    }
    return {
        "schema.json": [{"service_name": n, "slots": [{"name": f"{n}-area"}]} for n in names],
        "dev/dialogues_001.json": [{"dialogue_id": "PMUL1.json", "turns": [user, system]}],
        "dialog_acts.json": {"PMUL1.json": {"1": acts}},
    }


def fusedchat():
    dialogue = multiwoz_dialogue()
    aside = {"text": "Lovely weather.", "metadata": {}, "dialog_act": {"chitchat": []}}
    dialogue["log"] += [aside, aside | {"metadata": {"hotel": {"semi": {"area": "west"}}}}]
    return {
        "fusedchat_lexicalized.json": {"MUL1": dialogue},
        "partition_dictionary_partition_to_id.json": {"train": [], "val": ["MUL1"], "test": []},
    }


def unified():
    act = {
        "intent": "inform",
        "domain": "cafe",
        "slot": "name",
        "value": "Mo's",
        "start": 4,
        "end": 8,
    }
    turns = [
        {
            "speaker": "user",
            "utterance": "Cheap tea.",
            "state": {"cafe": {"price range": "cheap", "area": ""}},
        },
        {
            "speaker": "system",
            "utterance": "Try Mo's today.",
            "dialogue_acts": {"non-categorical": [act]},
        },
    ]
    slots = {"price range": {"is_categorical": True}, "area": {}, "name": {}}
    return {
        "data/ontology.json": {
            "domains": {"cafe": {"slots": slots}},
            "state": {"cafe": {"price range": "", "area": ""}},
        },
        "data/dialogues.json": [
            {"dialogue_id": "cafe-0", "data_split": "validation", "turns": turns}
        ],
    }


AWKWARD = '=HYPERLINK("x"), said "the café"\n<b>twice</b>'


def own():
    state = {"hotel": {"area": "north"}}
    acts = ["hotel-inform(name=elm lodge)", "hotel-offerbook"]
    return {
        "own.jsonl": json_lines(
            {
                "dialogue": "a",
                "utterance": AWKWARD,
                "state": state,
                "acts": acts,
                "response": "@you, try elm lodge today",
            },
            {
                "dialogue": "a",
                "utterance": "{=1+1}",
                "state": state,
                "acts": [],
                "response": "Bye.",
            },
        )
    }


LAYOUTS = (multiwoz, multiwoz22, fusedchat, sgd, unified, own)
