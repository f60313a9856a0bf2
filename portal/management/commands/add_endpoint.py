import os
from argparse import ArgumentParser
from typing import Any

from evaluation.catalog.endpoints import add_endpoint
from evaluation.catalog.models import Endpoint
from portal.management.base import PortalCommand, positive


class Command(PortalCommand):
    help = "Register an HTTP endpoint as a system. Its secret, if any, is $PORTAL_ENDPOINT_SECRET."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url")
        parser.add_argument("--name", required=True)
        parser.add_argument("--tracker", action="store_true", help="it only tracks the state")
        parser.add_argument("--timeout", type=positive, default=Endpoint().seconds, metavar="S")

    def handle(self, *, url: str, name: str, tracker: bool, timeout: int, **_: Any) -> None:
        secret = os.environ.get("PORTAL_ENDPOINT_SECRET", "")
        add_endpoint(
            Endpoint(name=name, url=url, secret=secret, is_whole=not tracker, seconds=timeout)
        )
        self.stdout.write(f"Added the system {name}")
