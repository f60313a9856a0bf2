from argparse import ArgumentParser
from typing import Any

from dialogue_engine.methods.registry import METHODS
from evaluation.catalog.outside import add_outside_checkpoint
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Register a checkpoint that was trained elsewhere, and add a system that uses it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", help="a folder or a Hugging Face name")
        parser.add_argument("--method", required=True, choices=METHODS, help="its text format")
        parser.add_argument("--name", required=True)

    def handle(self, *, source: str, method: str, name: str, **_: Any) -> None:
        checkpoint = add_outside_checkpoint(name, method, source)
        self.stdout.write(f"Added the {checkpoint.stage} {checkpoint}.")
