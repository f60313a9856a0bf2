import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from dialogue_engine.errors import InputError
from evaluation.jobs.children import start_command
from portal.management.base import PortalCommand, positive

# A process that ends sooner than this is misconfigured, and starting it again would not help.
_STARTS_IN_SECONDS = 10


class Command(PortalCommand):
    help = "Run the server and a worker for each queue, and start again any that ends."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", default="8000")
        parser.add_argument("--batch-workers", type=positive, default=1, metavar="N")

    def handle(self, *, host: str, port: str, batch_workers: int, **_: Any) -> None:
        if settings.EMBEDDED:
            raise InputError("the stack needs DATABASE_URL and REDIS_URL; without them, use serve")
        connections.close_all()
        commands = [["serve", "--host", host, "--port", port]]
        commands += [["worker", queue] for queue in ("chat", "train", *["batch"] * batch_workers)]
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        running = [_start(command) for command in commands]
        try:
            while True:
                time.sleep(0.5)
                for number, (process, started) in enumerate(running):
                    if (status := process.poll()) is None:
                        continue
                    name = " ".join(commands[number])
                    if status > 0 and time.monotonic() - started < _STARTS_IN_SECONDS:
                        raise InputError(f"`{name}` could not start")
                    print(
                        f"`{name}` ended with status {status}; starting it again", file=sys.stderr
                    )
                    running[number] = _start(commands[number])
        finally:
            _stop([process for process, _ in running])


def _start(command: list[str]) -> tuple[subprocess.Popen[bytes], float]:
    return start_command(command), time.monotonic()


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    """Work that is cut short is taken up at the next start."""
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
