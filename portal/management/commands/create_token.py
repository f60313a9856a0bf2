from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from dialogue_engine.errors import InputError
from portal.management.base import PortalCommand
from portal.models import ApiToken


class Command(PortalCommand):
    help = "Print a new API token for an account. It replaces the account's earlier one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **_: Any) -> None:
        if (user := User.objects.filter(username=username).first()) is None:
            raise InputError(f"there is no account {username!r}; createsuperuser makes one")
        self.stdout.write(ApiToken.objects.issue(user))
