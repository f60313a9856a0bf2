import json
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from dialogue_engine import dialogue
from dialogue_engine.errors import InputError
from evaluation.catalog.models import BUILT_IN_PACK, Pack
from evaluation.catalog.services import load_models, named_or_usual_system
from evaluation.conversations import services
from evaluation.conversations.answering import answer_waiting
from evaluation.conversations.models import Conversation, Turn
from portal.management.base import PortalCommand
from portal.replies import act_values


class Command(PortalCommand):
    help = "Chat: a line in, a reply out. A blank line starts a new conversation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--system", help="default: the first that can serve the pack")
        parser.add_argument("--pack", default=BUILT_IN_PACK)
        parser.add_argument("--json", action="store_true", help="print one object a turn")

    def handle(self, **options: Any) -> None:
        pack = Pack.named(options["pack"])
        system = named_or_usual_system(options["system"], pack)
        load_models(system)
        if sys.stdin.isatty():
            print("Type a message. A blank line starts again; Ctrl+D ends.", file=sys.stderr)
        conversation, refused = None, 0
        for raw in sys.stdin.buffer:
            if not (line := raw.decode("utf-8-sig", "replace").strip()):
                conversation = None
                continue
            conversation = conversation or services.start_chat(system, pack)
            started = time.perf_counter()
            try:
                turn = _answered(conversation, line)
            except InputError as error:
                refused += 1
                print(error, file=sys.stderr)
                if options["json"]:
                    print(json.dumps({"error": str(error)}), flush=True)
                continue
            milliseconds = round((time.perf_counter() - started) * 1000, 1)
            print(_as_json(turn, milliseconds) if options["json"] else turn.response, flush=True)
        if refused and not sys.stdin.isatty():
            raise CommandError(f"{refused} of the messages could not be answered")


def _answered(conversation: Conversation, text: str) -> dialogue.Turn:
    turn = services.send(conversation, text)
    while True:
        answer_waiting(Turn.objects.filter(pk=turn.pk))
        turn.refresh_from_db()
        if turn.status == Turn.Status.FAILED:
            raise InputError(turn.error)
        if turn.status == Turn.Status.DONE:
            record: dialogue.Turn = turn.record
            return record
        time.sleep(0.01)  # A server's worker got to it first.


def _as_json(turn: dialogue.Turn, milliseconds: float) -> str:
    return json.dumps(
        {
            "type": turn.type,
            "user_acts": list(map(str, turn.user_acts or ())),
            "state": turn.state,
            "acts": list(map(str, turn.acts or ())),
            "values": act_values(turn),
            "response": turn.response,
            "ms": milliseconds,
            "stage_ms": turn.ms,
        }
    )
