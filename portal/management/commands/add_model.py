import json
import os
from argparse import ArgumentParser
from typing import Any

from dialogue_engine.errors import InputError
from evaluation.catalog.models import LanguageModel
from evaluation.catalog.served import add_model
from portal.management.base import PortalCommand, positive


class Command(PortalCommand):
    help = "Register a model on an OpenAI-compatible server. Its key, if any, is $PORTAL_MODEL_KEY."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("url", metavar="URL", help="its base, such as http://127.0.0.1:8080/v1")
        add("--name", required=True)
        add("--model", dest="model_id", metavar="ID", help="default: the server's only one")
        add("--options", metavar="JSON", help='added to every request: {"max_tokens": 500}')
        add("--concurrency", type=positive, metavar="CALLS", help="default: 8")
        add("--timeout", dest="seconds", type=positive, metavar="S", help="default: 60")
        add("--daily-tokens", type=int, metavar="N", help="default: 2000000; 0 is no limit")
        add("--input-price", type=float, metavar="PRICE", help="of a million tokens read")
        add("--output-price", type=float, metavar="PRICE", help="of a million tokens written")

    def handle(self, **options: Any) -> None:
        names = (field.name for field in LanguageModel._meta.fields)
        given = {name: options[name] for name in names if options.get(name) is not None}
        try:
            given["options"] = json.loads(given.get("options", "{}"))
        except ValueError as error:
            raise InputError(f"--options is not JSON: {error}") from None
        model = add_model(
            LanguageModel(**given, key=os.environ.get("PORTAL_MODEL_KEY", "").strip())
        )
        self.stdout.write(f"Added the model {model}, which is {model.model_id} at {model.url}")
