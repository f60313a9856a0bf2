import os
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.db import connections

from evaluation.jobs.models import StoppedError
from evaluation.training.models import Training
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "One process of a planned training. The train queue and `train --processes` start it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int)

    def handle(self, *, id: int, **_: Any) -> None:
        from evaluation.training.work import work_on

        for training in Training.objects.filter(pk=id):
            with suppress(StoppedError):  # It may have been resumed since, which is no failure.
                work_on(training)
        # PyTorch can deadlock as it tears down a group of processes, and all is saved by now.
        connections.close_all()
        os._exit(0)
