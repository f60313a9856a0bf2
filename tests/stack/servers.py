"""A PostgreSQL and a Redis of the tests' own, on free loopback ports."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.harness import free_port, wait_until


def program(*names):
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], *debian])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    give_up = pytest.fail if os.environ.get("PORTAL_TEST_STRICT") else pytest.skip
    return give_up(f"{names[0]} is not installed")


@contextmanager
def postgresql():
    initdb = Path(program("initdb")).resolve()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        port = free_port()

        def run(*command):
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(initdb, "-D", "data", "-U", "portal", "-A", "trust", "-E", "UTF8", "--no-sync")
        control = (initdb.with_name("pg_ctl"), "-D", "data", "-l", "log", "-w")
        run(*control, "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            yield f"postgresql://portal@127.0.0.1:{port}/postgres"
        finally:
            run(*control, "-m", "immediate", "stop")


@contextmanager
def redis():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(is_listening, lambda: "Redis did not start", 20)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()
