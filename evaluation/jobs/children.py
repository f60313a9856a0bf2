"""Processes that end with the one that started them, even if that is killed outright.

A child's standard input is a pipe that only its parent can write to. The system closes the pipe
when the parent ends. The child's own children inherit it, as those of `torchrun` do.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence

_IS_CHILD = "PORTAL_IS_CHILD"


def start_command(
    command: Sequence[str], launcher: Sequence[str] = (), defaults: Mapping[str, str] = {}
) -> subprocess.Popen[bytes]:
    """Start one of the portal's commands, with some defaults for its environment."""
    environment = {
        **defaults,
        **os.environ,
        "PYTHONPATH": os.pathsep.join(sys.path),
        _IS_CHILD: "1",
    }
    program = [sys.executable, *launcher, "-m", "django", *command]
    return subprocess.Popen(program, stdin=subprocess.PIPE, env=environment)


def end_with_parent() -> None:
    """In a process from `start_command`, wait in the background for its parent's end."""

    def wait() -> None:
        os.read(0, 1)
        os._exit(1)  # The database is the record of its work, so nothing needs saving.

    if os.environ.pop(_IS_CHILD, None):
        threading.Thread(target=wait, name="parent watch", daemon=True).start()
