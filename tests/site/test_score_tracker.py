import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

pytestmark = pytest.mark.django_db


def test_every_set_is_scored_and_its_cases_are_written(tmp_path):
    printed, path = StringIO(), tmp_path / "cases.jsonl"
    call_command("score_tracker", corpus=["town"], turns=16, out=path, stdout=printed)
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    lines = printed.getvalue().splitlines()
    for name, line in zip(("Businesses' turns", "town, turns"), lines, strict=True):
        own = [case["score"] for case in cases if case["set"] == name]
        assert line.startswith(f"{name}: {sum(own) / len(own):.3f} of {len(own)};")
    assert 0 < sum(case["score"] for case in cases) < len(cases)


def test_a_file_that_cannot_be_written_is_refused_at_once(tmp_path):
    with pytest.raises(CommandError, match="cannot write"):
        call_command("score_tracker", out=tmp_path / "missing" / "cases.jsonl")
