"""Random histories of a study, in which no answer is lost and the page and downloads agree."""

import json
from collections import defaultdict
from datetime import timedelta
from statistics import fmean

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from evaluation.conversations.models import Conversation, Turn
from evaluation.studies.models import Assignment
from tests.site.conftest import as_shown
from tests.site.studies import Annotator, downloaded, rows_of, set_up

CHATS, OVERLAP, QUESTION = 4, 2, "How good is the response?"
someone, ratings = st.integers(0, 3), st.integers(1, 5)


class History(RuleBasedStateMachine):
    """It keeps its own account of what was said, and holds the portal's against that."""

    def __init__(self, researcher, study):
        super().__init__()
        self.start = transaction.savepoint()
        self.researcher, self.study, self.people = researcher, study, []
        # Ratings by item and annotator, and resolutions by item.
        self.said, self.settled, self.excluded = {}, {}, set()

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    def person(self, index):
        if index >= len(self.people) and (new := Annotator(self.study)).assignment:
            new.number = new.assignment.participant.number
            self.people.append(new)
        return self.people[index % len(self.people)] if self.people else None

    def act(self, name, *args, **data):
        self.researcher.post(reverse(name, args=[self.study.pk, *args]), data)

    @rule(index=someone, rating=ratings, times=st.integers(1, 3))
    def answer(self, index, rating, times):
        for _ in range(times):
            if (person := self.person(index)) and person.assignment:
                place = person.assignment.item.number, person.number
                person.post(q1=rating)
                self.said[place] = rating

    @rule(index=someone, go=st.sampled_from(["back", "skip"]))
    def move(self, index, go):
        if (person := self.person(index)) and person.assignment:
            person.post(go=go)

    @rule(index=someone, rating=ratings)
    def revise(self, index, rating):
        person = self.person(index)
        mine = Assignment.objects.filter(participant__number=person.number if person else 0)
        if first := mine.exclude(judgement=None).first():
            person.page = person.client.get(reverse("item", args=[first.pk]), follow=True)
            self.answer(self.people.index(person), rating, 1)

    @rule()
    def expire(self):
        Assignment.objects.update(expires=timezone.now() - timedelta(seconds=1))

    @rule(index=someone)
    def exclude_or_include(self, index):
        if person := self.person(index):
            self.excluded ^= {person.number}
            verb = "exclude" if person.number in self.excluded else "include"
            self.act("annotator", person.number, **{verb: ""})

    @rule(item=st.integers(1, CHATS), rating=st.none() | ratings)
    def settle_or_unsettle(self, item, rating):
        form = as_shown(self.researcher.get(reverse("adjudicate", args=[self.study.pk, item])))
        edits = {"q1": rating, "settle": ["q1"]} if rating else {"withdraw": ""}
        self.act("adjudicate", item, **form | edits)
        self.settled[item] = rating

    @rule(verb=st.sampled_from(["close", "open"]))
    def close_or_open(self, verb):
        self.act("study", **{verb: ""})

    @rule(item=st.integers(1, CHATS))
    def delete_a_chat(self, item):
        Conversation.objects.filter(items__number=item).delete()

    @invariant()
    def all_agree(self):
        rows = list(map(json.loads, downloaded(self.researcher, self.study, "jsonl").splitlines()))
        answers = [row for row in rows[1:] if row["annotator"] != "resolution"]
        found = {(r["item"], r["annotator"]): r["answers"]["values"]["q1"] for r in answers}
        assert found == self.said

        late = {(row["item"], row["annotator"]) for row in answers if row["why_not"] == "late"}
        expected, listed = defaultdict(list), defaultdict(list)
        for (item, by), rating in self.said.items():
            if by not in self.excluded and (item, by) not in late:
                expected[item].append(rating)
        page = self.researcher.get(reverse("study", args=[self.study.pk])).context
        assert page["study"].given == sum(map(len, expected.values()))
        assert page["study"].given - page["study"].surplus <= page["study"].wanted
        expected |= {item: [rating] for item, rating in self.settled.items() if rating}
        for row in rows_of(self.researcher, self.study):
            if row["counts"] == "True" and row[QUESTION]:
                listed[int(row["item"])].append(float(row[QUESTION]))
        means = {item: fmean(values) for item, values in expected.items()}
        assert {item: fmean(values) for item, values in listed.items()} == means
        shown = [r[3].value for t in page["tables"] for r in t.rows if r[0].endswith("(1 to 5)")]
        assert shown == pytest.approx([fmean(means.values())] if means else [])


def test_random_histories(researcher, visitor):
    for _ in range(CHATS - 1):
        chat = Conversation.objects.create(pin=visitor.chat.pin, pack=visitor.chat.pack)
        Turn.objects.create(conversation=chat, index=0, status="done", record=visitor.turn.record)
    study = set_up(researcher, "review", source="chats", overlap=OVERLAP)
    quick = settings(max_examples=5, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: History(researcher, study), settings=quick)
