"""Planning and playing a check, and writing its results for a CI server."""

import re
from collections.abc import Sequence
from functools import partial
from typing import BinaryIO
from xml.etree import ElementTree

from django.utils import timezone

from dialogue_engine import suites
from dialogue_engine.backends.served import ServedModel
from dialogue_engine.backends.waiting import watching
from dialogue_engine.errors import InputError
from dialogue_engine.judges.served import Asked, judge, material_of
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.systems import assemble
from evaluation.catalog.services import model_store
from evaluation.gates.models import Check
from evaluation.jobs.failures import FailureWatch
from evaluation.jobs.queues import register
from evaluation.metrics.outcomes import MOST_TRIALS

_TRIALS_AT_ONCE = 64
_HOLDS = Asked("holds", "Is the statement true of the system's last turn?", ("yes", "no"))


def check_plan(check: Check) -> None:
    check.system.check_serves_pack(check.pack)
    if not 0 < check.trials <= MOST_TRIALS:
        raise InputError(f"a check has 1 to {MOST_TRIALS} trials")
    if check.judge is None and any(step.judge for case in check.cases for step in case.turns):
        raise InputError("this suite asks for a judge's verdicts; name a model to judge it")


def plan_check(check: Check) -> Check:
    check_plan(check)
    check.save()
    return check


def work_on(check: Check) -> None:
    """Every reply is asked for anew, as what stands behind a model's address may have changed."""
    pack, size = check.pack.load(check.created), max(_TRIALS_AT_ONCE // check.trials, 1)
    pipeline = assemble(check.system.pin().resolve(), pack, RehearsalDesk(pack), model_store())
    verdicts = partial(_verdicts, check.judge.served(stores_replies=False)) if check.judge else None
    with watching(FailureWatch(check)):
        while cases := check.cases[len(check.played) // check.trials :][:size]:
            check.played += suites.play(cases, pipeline, check.trials, verdicts, check.by_meaning)
            check.advance(played=check.played)
    active = Check.objects.filter(pk=check.pk, status__in=Check.ACTIVE)
    active.update(status=Check.Status.DONE, error="", finished=timezone.now())


def write_junit(check: Check, file: BinaryIO) -> None:
    counts = {"tests": str(len(check.played)), "failures": str(len(check.failed)), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=_legal(check.name))
    for played in check.played:
        name = played.case + (f" (trial {played.trial})" if check.trials > 1 else "")
        seconds = sum(ms for turn in played.turns for ms in turn.ms.values()) / 1000
        about = {"name": _legal(name), "classname": _legal(check.name), "time": f"{seconds:.3f}"}
        case = ElementTree.SubElement(suite, "testcase", about)
        if played.faults:
            said = (f"User: {t.utterance}\nSystem: {t.response or ''}" for t in played.turns)
            failure = ElementTree.SubElement(case, "failure", message=_legal(played.faults[0]))
            failure.text = _legal("\n".join([*played.faults, "", *said]))
    ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _legal(text: str) -> str:
    """XML cannot hold most control characters, even escaped."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


def _verdicts(model: ServedModel, claims: Sequence[suites.Claim]) -> list[str]:
    """A verdict that cannot be read does not let a release through."""
    items = [(c.trial, {"conversation": material_of(c.turns), "statement": c.text}) for c in claims]
    faults = []
    for claim, said in zip(claims, judge(model, items, [_HOLDS], "the statement"), strict=True):
        answer = str(said.answers.get(_HOLDS.key, "")).strip().lower()
        if answer in ("no", "false"):
            faults.append(f"the judge denies {claim.text!r}: {said.reasons[_HOLDS.key]}")
        else:
            unread = f"the judge gave no verdict on {claim.text!r}: {said.fault}"
            faults.append("" if answer in ("yes", "true") else unread)
    return faults


register(Check, "batch", work_on)
